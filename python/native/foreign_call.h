// Calls a C function whose parameters are known only at run time, and are all integers, pointers or floats.
//
// The conventions of x86-64 and AArch64 Linux agree on these: integers and floats fill their own registers in
// order, and each of the rest takes 8 bytes of stack, which the caller removes. So one signature, with every
// register and enough stack, can stand for all. libffi would be one more shared library for the wheel to
// need.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

namespace foothill::python {

class ForeignCall {
 public:
  static constexpr size_t kMaxArguments = 64;

  // Narrower integers are extended to 64 bits.
  void AddInteger(uint64_t value) {
    (integer_count_ < integers_.size() ? integers_[integer_count_++] : Spill()) = value;
  }
  void AddPointer(const void* value) { AddInteger(reinterpret_cast<uintptr_t>(value)); }
  void AddDouble(double value) { AddFloatBits(std::bit_cast<uint64_t>(value)); }
  void AddFloat(float value) { AddFloatBits(std::bit_cast<uint32_t>(value)); }

  __attribute__((no_sanitize("undefined"))) int Invoke(void* function) const {
    return [&]<size_t... kInteger, size_t... kFloat, size_t... kStack>(std::index_sequence<kInteger...>,
                                                                       std::index_sequence<kFloat...>,
                                                                       std::index_sequence<kStack...>) {
      using Function =
          int(Repeated<uint64_t, kInteger>..., Repeated<double, kFloat>..., Repeated<uint64_t, kStack>...);
      return reinterpret_cast<Function*>(function)(
          integers_[kInteger]..., std::bit_cast<double>(floats_[kFloat])..., stack_[kStack]...);
    }(std::make_index_sequence<kIntegerRegisters>(), std::make_index_sequence<kFloatRegisters>(),
           std::make_index_sequence<kMaxArguments>());
  }

 private:
#if defined(__x86_64__)
  static constexpr size_t kIntegerRegisters = 6;
#elif defined(__aarch64__)
  static constexpr size_t kIntegerRegisters = 8;
#endif
  static constexpr size_t kFloatRegisters = 8;

  template <class T, size_t>
  using Repeated = T;

  void AddFloatBits(uint64_t bits) {
    (float_count_ < floats_.size() ? floats_[float_count_++] : Spill()) = bits;
  }
  uint64_t& Spill() { return stack_.at(stack_count_++); }

  std::array<uint64_t, kIntegerRegisters> integers_{};
  std::array<uint64_t, kFloatRegisters> floats_{};
  std::array<uint64_t, kMaxArguments> stack_{};
  size_t integer_count_ = 0;
  size_t float_count_ = 0;
  size_t stack_count_ = 0;
};

}  // namespace foothill::python
