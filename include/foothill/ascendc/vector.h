// What all vector instructions share: masks, repeats and strides.
//
// A block is 32 bytes, and a repeat is 8 blocks of the widest operand. The count form covers the first
// `count` elements. The repeat form takes a mask, a number of repeats, and strides in blocks from head to
// head.
#pragma once

#include "tensor.h"

namespace foothill::abi {

// The first so many lanes of each repeat, or uint64_t[2] with a bit for each. One class for both, so that a
// literal 0 is not ambiguous.
class Mask {
 public:
  template <class T, std::enable_if_t<std::is_convertible_v<T, uint64_t>, int> = 0>
  Mask(T length) : form_(Lanes::Form::kLength), low_(static_cast<uint64_t>(length)) {}
  template <class T, std::enable_if_t<sizeof(T) == 8, int> = 0>
  Mask(const T* bits) : form_(Lanes::Form::kBits), low_(bits[0]), high_(bits[1]) {}

  // Without kIsSetMask the mask is the one that the core already has.
  template <bool kIsSetMask>
  Lanes Repeated(int64_t repeats) const {
    return {kIsSetMask ? form_ : Lanes::Form::kCoreMask, low_, high_, repeats};
  }

 private:
  Lanes::Form form_;
  uint64_t low_;
  uint64_t high_ = 0;
};

inline Lanes Count(int32_t count) { return {Lanes::Form::kCount, static_cast<uint64_t>(count), 0, 0}; }

template <class T>
Operand Strided(const AscendC::LocalTensor<T>& tensor, uint32_t block_stride = 1,
                uint32_t repeat_stride = 8) {
  return {tensor.place(), TypeOf<T>(), block_stride, repeat_stride, nullptr};
}

template <class T>
Operand Repeating(const T& scalar) {
  return {{}, TypeOf<T>(), 0, 0, &scalar};
}

template <class T>
inline constexpr bool kIsFloat = kIsOneOf<T, half, float>;
template <class T>
inline constexpr bool kIsArithmetic = kIsOneOf<T, half, float, int16_t, int32_t>;
template <class T>
inline constexpr bool kIsLane = sizeof(T) == 2 || sizeof(T) == 4;
template <class T>
inline constexpr bool kIsIntegerLane = kIsLane<T> && std::is_integral_v<T>;

}  // namespace foothill::abi

#define FOOTHILL_TAKES(Name, kTakes) \
  static_assert(::foothill::abi::kTakes<T>, #Name " does not take this element type")

namespace AscendC {

struct UnaryRepeatParams {
  UnaryRepeatParams() = default;
  UnaryRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint8_t dstRepeat, uint8_t srcRepeat)
      : dstBlkStride(dstBlock), srcBlkStride(srcBlock), dstRepStride(dstRepeat), srcRepStride(srcRepeat) {}

  uint16_t dstBlkStride = 1;
  uint16_t srcBlkStride = 1;
  uint8_t dstRepStride = 8;
  uint8_t srcRepStride = 8;
};

struct BinaryRepeatParams {
  BinaryRepeatParams() = default;
  BinaryRepeatParams(uint8_t dstBlock, uint8_t src0Block, uint8_t src1Block, uint8_t dstRepeat,
                     uint8_t src0Repeat, uint8_t src1Repeat)
      : dstBlkStride(dstBlock),
        src0BlkStride(src0Block),
        src1BlkStride(src1Block),
        dstRepStride(dstRepeat),
        src0RepStride(src0Repeat),
        src1RepStride(src1Repeat) {}

  uint8_t dstBlkStride = 1;
  uint8_t src0BlkStride = 1;
  uint8_t src1BlkStride = 1;
  uint8_t dstRepStride = 8;
  uint8_t src0RepStride = 8;
  uint8_t src1RepStride = 8;
};

enum class MaskMode : uint8_t { NORMAL, COUNTER };

inline void SetMaskNorm() { ::foothill::abi::SetMaskIsCount(false); }
// The mask becomes the total number of elements, and the number of repeats follows from it.
inline void SetMaskCount() { ::foothill::abi::SetMaskIsCount(true); }
inline void ResetMask() { ::foothill::abi::SetMask(FULL_MASK, FULL_MASK); }

template <class T, MaskMode kMode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low) {
  ::foothill::abi::SetMask(low, high);
}

template <class T, MaskMode kMode = MaskMode::NORMAL>
void SetVectorMask(int32_t length) {
  if constexpr (kMode == MaskMode::COUNTER) {
    ::foothill::abi::SetMask(length, 0);
  } else {
    ::foothill::abi::SetMaskLength(length);
  }
}

// The factor of a Cast from int32_t to half, and of AddDeqRelu.
inline void SetDeqScale(half scale) { ::foothill::abi::SetDeqScale(scale); }

struct AscendCUtils {
  static constexpr int32_t GetBitSize(int32_t bytes) { return 8 * bytes; }
  static constexpr int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
  static constexpr int32_t GetC0Count(int32_t elementSize) { return DEFAULT_C0_SIZE / elementSize; }
  static void ResetMask() { AscendC::ResetMask(); }

  template <class T, bool kIsSetMask = true>
  static void SetMask(uint64_t high, uint64_t low) {
    if (kIsSetMask) SetVectorMask<T>(high, low);
  }
  template <class T, bool kIsSetMask = true>
  static void SetMask(int32_t length) {
    if (kIsSetMask) SetVectorMask<T>(length);
  }
};

}  // namespace AscendC
