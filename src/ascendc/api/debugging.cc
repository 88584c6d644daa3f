// libascendcl: assertions, dumps of tensors, and the clock.
#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "ascendc/api/vector/instruction.h"

namespace foothill::abi {

using namespace ascendc;

namespace {

// Of tensors' bytes, as on a device.
constexpr int64_t kMostDumpedBytes = kMiB;

using Message = std::array<char, 512>;

Message Formatted(const char* format, va_list values) {
  Message message{};
  std::vsnprintf(message.data(), message.size(), format, values);
  return message;
}

[[noreturn]] void FailInKernel(const char* name, const char* condition, const Message& message) {
  Core::Executing(name).Fault("{} is false{}{}", condition, message[0] != '\0' ? ": " : "",
                              Trim(message.data()));
}

std::string ElementText(const uint8_t* element, DType dtype) {
  const Scalar value(element, dtype);
  if (KindOf(dtype) == NumberKind::kFloat) return std::to_string(value.As<double>());
  return dtype == DType::kUInt64 ? ToText(value.As<uint64_t>()) : ToText(value.As<int64_t>());
}

// Each row is on a line of its own. Where the elements end before the shape does, so do the brackets.
std::string ElementsText(const uint8_t* data, DType dtype, uint32_t count,
                         std::span<const uint32_t> extents) {
  const size_t depth = std::max<size_t>(extents.size(), 1);
  std::string text(depth, '[');
  for (uint32_t index = 0; index < count; ++index) {
    size_t ended = 0;
    for (uint32_t rest = index; rest > 0 && ended + 1 < depth; ++ended) {
      const uint32_t extent = extents[depth - 1 - ended];
      if (extent == 0 || rest % extent != 0) break;
      rest /= extent;
    }
    if (index > 0) text += ended == 0 ? ", " : std::string(ended, ']') + ",\n" + std::string(ended, '[');
    text += ElementText(data + index * SizeOf(dtype), dtype);
  }
  return text + std::string(depth, ']');
}

}  // namespace

void FailAssertion(const char* condition, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const Message message = Formatted(format, values);
  va_end(values);
  FailInKernel("ASSERT", condition, message);
}

void FailAssertionAt(const char* file, int line, const char* condition, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const Message message = Formatted(format, values);
  va_end(values);
  if (Core::Current() != nullptr) FailInKernel("assert", condition, message);
  std::fprintf(stderr, "%s:%d: Assertion `%s' failed. %s\n", file, line, condition, message.data());
  std::abort();
}

void Trap() { Core::Executing("Trap").Fault("the kernel has stopped itself"); }

int64_t SystemCycle() {
  using Cycles = std::chrono::duration<int64_t, std::ratio<1, 50'000'000>>;
  return std::chrono::duration_cast<Cycles>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void DumpElements(const char* name, Place place, Type type, uint32_t label, uint32_t count,
                  const uint32_t* extents, uint32_t rank) {
  Core& core = Core::Executing(name);
  const DType dtype = DTypeOf(type);
  const int64_t size = count * SizeOf(dtype);
  const char* position = "GM";
  auto address = reinterpret_cast<uintptr_t>(place.data);
  if (place.is_local) {
    constexpr const char* kPositions[kMemoryCount] = {"UB", "L1", "L0A", "L0B", "L0C", "BIAS", "FIXBUF"};
    const LocalMemory& memory = core.MemoryOf("the tensor", {place.data, place.anchor});
    if (core.Skips(memory.kind)) return;
    core.CheckIn(memory, "the tensor", {place.data, place.anchor}, size, false, 1);
    position = kPositions[static_cast<size_t>(memory.kind)];
    address = memory.AddressOf(place.data);
  } else {
    core.CheckGlobal("the tensor", {place.data, place.anchor}, size, false);
  }
  int64_t& dumped = core.state.bytes_dumped;
  if (dumped > kMostDumpedBytes) return;
  dumped += size;
  if (dumped > kMostDumpedBytes) {
    std::printf("DumpTensor: this core has dumped 1 MiB, so its further dumps are left out\n");
    return;
  }
  // One call, so that the lines of blocks on other threads do not come between.
  std::printf("DumpTensor: desc=%u, addr=%zx, data_type=%s, position=%s, dump_size=%u\n%s\n", label, address,
              ToText(dtype).c_str(), position, count,
              ElementsText(place.data, dtype, count, {extents, rank}).c_str());
}

}  // namespace foothill::abi
