// libascendcl: the library's activations, quantisation, selection, reductions and padding.
#include <cmath>
#include <cstring>

#include "ascendc/api/library/library_call.h"
#include "compute/reduce/reduce.h"
#include "foothill/ascendc/library_tiling.h"

namespace foothill::abi {

using namespace ascendc;
namespace loops = compute::loops;

namespace {

int64_t ScratchFor(const Table& table) { return ScratchForElements(uint64_t{table.rows} * table.cols); }

View RoundedToHalf(const View& dense) {
  for (float& value : FloatsOf(dense)) value = Float16::From(value).Widen();
  return dense;
}

float PolynomialGelu(float x) {
  const float distance = std::min(0.7071F * std::abs(x), 1.769F) - 1.769F;
  return x * (0.5F + std::copysign(0.5F - 0.1444F * distance * distance, x));
}

}  // namespace

void Activate(const char* name, Activation activation, float beta, const Table& dst, const Table& src,
              const Table* factor, const Scratch* scratch) {
  LibraryCall call(name);
  if (!call.Start({{"dst", &dst}}, {{factor != nullptr ? "src1" : "src", &src}, {"src0", factor}}, scratch,
                  ScratchFor(src), true))
    return;
  const View x = call.Load(src);
  switch (activation) {
    case Activation::kSwish: {
      const View gate = call.New(src.rows, src.cols);
      LibraryCall::Apply(gate, loops::Mul, {x, call.Constant(beta)});
      LibraryCall::Apply(x, loops::Mul, {x, LibraryCall::Apply(gate, loops::Sigmoid, {gate})});
      break;
    }
    case Activation::kGelu:
      LibraryCall::Apply(x, loops::GeluTanh, {x});
      break;
    case Activation::kRelu:
      LibraryCall::Apply(x, loops::Maximum, {x, call.Constant(0)});
      break;
    case Activation::kPolynomialGelu:
      for (float& value : FloatsOf(x)) value = PolynomialGelu(value);
  }
  if (factor != nullptr) LibraryCall::Apply(x, loops::Mul, {x, call.Load(*factor)});
  call.Store(&dst, x);
}

void QuantizeInHalf(const Table& dst, const Table& src, const Table& scale, const Table& offset,
                    const Scratch& scratch) {
  LibraryCall call("AscendQuant");
  if (offset.value == nullptr && offset.cols != scale.cols)
    call.core().Fault("offsetCount is {}, but must be scaleCount, {}", offset.cols, scale.cols);
  if (!call.Start({{"dst", &dst}}, {{"src", &src}, {"the scale", &scale}, {"the offset", &offset}}, &scratch,
                  ScratchFor(src) / 2, true))
    return;
  const View x = RoundedToHalf(call.Load(src));
  RoundedToHalf(LibraryCall::Apply(x, loops::Mul, {x, RoundedToHalf(call.Load(scale))}));
  RoundedToHalf(LibraryCall::Apply(x, loops::Add, {x, RoundedToHalf(call.Load(offset))}));
  CastRun(dst.type, dst.place.data, Type::kFloat, reinterpret_cast<const uint8_t*>(x.data),
          std::ssize(FloatsOf(x)), AscendC::RoundMode::CAST_RINT);
}

void Dequantize(const char* name, const Table& dst, const Table& src, const Table& scale, const Table* offset,
                const Scratch& scratch) {
  LibraryCall call(name);
  if (offset != nullptr && (src.rows == 0 || src.cols == 0) && !call.core().Skips(Memory::kUnified))
    call.core().Fault("k must be from 1 to the size of src");
  // Where dst is as wide as the sums, or half comes straight from the integers, it can be worked in.
  const bool needs_scratch =
      dst.type == Type::kBFloat16 || (dst.type == Type::kHalf && src.type == Type::kInt32);
  if (!call.Start({{"dst", &dst}}, {{"src", &src}, {"the scale", &scale}, {"the offset", offset}}, &scratch,
                  needs_scratch ? ScratchFor(src) : 0, true))
    return;
  const View x = call.Load(src);
  if (offset != nullptr)
    LibraryCall::Apply(x, loops::Add, {x, call.LoadSpread("the offset", *offset, src.rows, src.cols)});
  call.Store(&dst,
             LibraryCall::Apply(x, loops::Mul, {x, call.LoadSpread("the scale", scale, src.rows, src.cols)}));
}

void SelectByElements(const Table& dst, const Table& first, const Table& second, const Table& mask,
                      const Scratch& scratch) {
  LibraryCall call("SelectWithBytesMask");
  // What the mask leaves out may be undefined, so no element is followed.
  const Table& source = first.value == nullptr ? first : second;
  if (!call.Start({{"dst", &dst}}, {{"src", &source, false}, {"the mask", &mask}}, &scratch,
                  ScratchFor(dst) / 4, true))
    return;
  const int64_t size = BitsOf(dst.type) / 8;
  const std::span<const float> flags = FloatsOf(call.Load(mask));
  for (int64_t at = 0; at < std::ssize(flags); ++at) {
    const Table& chosen = flags[at] == 0 ? first : second;
    MoveElement(
        dst.place.data + at * size,
        chosen.value != nullptr ? static_cast<const uint8_t*>(chosen.value) : chosen.place.data + at * size,
        size);
  }
}

void ReduceTable(const char* name, TableReduction reduction, Local dst, const Table& src, bool keeps_rows,
                 const Scratch* scratch) {
  LibraryCall call(name);
  const Table out = keeps_rows ? Table{dst, src.type, src.rows, 1, 1, nullptr}
                               : Table{dst, src.type, 1, src.cols, src.cols, nullptr};
  if (out.rows > 0 && out.cols > 0 && (src.rows == 0 || src.cols == 0))
    call.core().Fault("the shape is {} x {}, so there is nothing to reduce", src.rows, src.cols);
  if (!call.Start({{"dst", &out}}, {{"src", &src}}, scratch, kBlockBytes, !keeps_rows)) return;
  const View x = call.Load(src);
  const View results = call.New(out.rows, out.cols);
  const compute::AxisSet axes = keeps_rows ? 0b10 : 0b01;
  using enum TableReduction;
  if (reduction == kMax || reduction == kMin) {
    compute::ReduceExtreme(&results, nullptr, x, axes, reduction == kMax);
  } else if (reduction == kAny || reduction == kAll) {
    compute::ReduceTruth(results, x, axes, reduction == kAll);
  } else {
    compute::ReduceTotal(results, x, axes,
                         reduction == kMean ? compute::Total::kMean : compute::Total::kProduct);
  }
  call.Store(&out, results);
}

// Rows that fill whole blocks keep their length, and are padded where they lie.
void PadRows(Local dst, const Table& src, uint32_t left, uint32_t right, const void* value,
             const Scratch& scratch) {
  LibraryCall call("Pad");
  const int64_t size = BitsOf(src.type) / 8;
  const bool is_aligned = src.pitch * size % kBlockBytes == 0;
  const auto cols = static_cast<uint32_t>(std::min<uint64_t>(uint64_t{left} + src.cols + right, INT32_MAX));
  if (is_aligned && cols > src.pitch)
    call.core().Fault("the paddings are {} and {}, but a row of {} has room for {} more", left, right,
                      src.pitch, int64_t{src.pitch} - src.cols);
  if (!is_aligned) CheckMultiple(call.core(), "the length of a padded row", cols, kBlockBytes / size);
  const Table out = {dst, src.type, src.rows, cols, is_aligned ? src.pitch : cols, nullptr};
  if (!call.Start({{"dst", &out}}, {{"src", &src}}, &scratch, is_aligned ? 0 : ScratchFor(src), true)) return;
  // Backwards, so that dst may start where src does.
  for (int64_t row = src.rows; row-- > 0;) {
    uint8_t* const to = dst.data + row * out.pitch * size;
    std::memmove(to + left * size, src.place.data + row * src.pitch * size, src.cols * size);
    for (int64_t col = 0; col < cols; ++col) {
      if (col < left || col >= left + src.cols)
        MoveElement(to + col * size, static_cast<const uint8_t*>(value), size);
    }
  }
}

}  // namespace foothill::abi
