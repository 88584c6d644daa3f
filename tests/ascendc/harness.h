// Runs test bodies as kernels, and models the call forms of vector instructions with plain loops.
#pragma once

#include <functional>
#include <vector>

#include "kernel_operator.h"
#include "support/tensor.h"

namespace test {

using namespace AscendC;

template <class T>
inline constexpr auto kDType = static_cast<aclDataType>(foothill::abi::TypeOf<T>());

inline constexpr aclError kFault = ACL_ERROR_RT_VECTOR_CORE_EXCEPTION;

// The status of the sync after running `body` as each block of a kernel named "test_kernel".
aclError RunKernel(uint32_t blocks, const std::function<void()>& body);

// Runs `body` for several seeds, each as a block with a fresh TPipe.
void ForSeeds(const std::function<void(Random&)>& body, uint64_t count = 40);

inline uint8_t* Address(const Tensor& tensor) { return reinterpret_cast<uint8_t*>(tensor.storage->data()); }

template <class T>
GlobalTensor<T> GlobalOf(const Tensor& tensor) {
  GlobalTensor<T> global;
  global.SetGlobalBuffer(reinterpret_cast<T*>(tensor.storage->data()));
  return global;
}

// A part of the Unified Buffer, and beside it the values that it should hold.
class Buffer {
 public:
  static constexpr uint32_t kBytes = 6144;

  // `next` gives the first values; without it they are random.
  Buffer(aclDataType dtype, Random& random, const std::function<Value()>& next = nullptr);

  template <class T>
  LocalTensor<T> As() const {
    return buffer_.Get<T>();
  }

  Real At(int64_t index) const { return expected_.at(index).real(); }
  bool Bit(int64_t index) const { return (static_cast<int>(At(index / 8)) >> (index % 8) & 1) != 0; }

  // `value` is converted as by a cast.
  void Expect(int64_t index, Real value);
  // Floats may be off by `ulps`.
  testing::AssertionResult IsAsExpected(int ulps = 0) const;

 private:
  std::byte* data() const;

  aclDataType dtype_;
  TBuf<> buffer_;
  Values expected_;
};

// One random way to call an instruction whose repeats have `lanes` lanes. Operand 0 is the destination.
struct Form {
  enum Kind : uint8_t { kCount, kLength, kBits };

  Form(Random& random, int64_t lanes_per_repeat, bool allows_count = true);

  // Visits the lanes that are on, in order.
  void ForEachLane(const std::function<void(int64_t repeat, int64_t lane)>& visit) const;
  bool IsOn(int64_t repeat, int64_t lane) const;
  // The index of a lane's element in an operand with elements of `size` bytes.
  int64_t Index(int operand, int64_t size, int64_t repeat, int64_t lane) const;

  UnaryRepeatParams Unary() const { return {block[0], block[1], step[0], step[1]}; }
  BinaryRepeatParams Binary() const { return {block[0], block[1], block[2], step[0], step[1], step[2]}; }

  // Calls `repeated(mask)` with a length or with bits.
  template <class Repeated>
  void WithMask(const Repeated& repeated) const {
    if (kind == kBits) return repeated(bits);
    repeated(length);
  }

  // Calls instruction(count), or instruction(mask, repeats, rest...).
  template <class Instruction, class... Rest>
  void Call(const Instruction& instruction, const Rest&... rest) const {
    if (kind == kCount) return instruction(count);
    WithMask([&](const auto& mask) { instruction(mask, repeats, rest...); });
  }

  Kind kind;
  int64_t lanes;
  int32_t count;
  uint64_t length;
  uint64_t bits[2];
  uint8_t repeats;
  uint8_t block[3];
  uint8_t step[3];
};

}  // namespace test

// A lambda that passes its arguments on to an overloaded instruction, after the ones given here.
#define PARTIAL(instruction, ...) [&](const auto&... rest) { instruction(__VA_ARGS__, rest...); }
#define ANY_CALL(instruction) [](const auto&... arguments) { instruction(arguments...); }
