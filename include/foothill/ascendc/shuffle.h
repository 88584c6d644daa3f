// Vector instructions that make, compare, choose or move elements.
#pragma once

#include "vector.h"

namespace foothill::abi {

// `a < b` on whole tensors. Nothing happens until it is assigned to a tensor of bits.
template <class T>
struct PendingComparison {
  void AssignTo(const AscendC::LocalTensor<uint8_t>& bits) const {
    static_assert(kIsArithmetic<T>, "the operator does not take this element type");
    const uint64_t room = uint64_t{8} * bits.GetSize();
    Compare(name, Count(static_cast<int32_t>(room < first.GetSize() ? room : first.GetSize())), bits.place(),
            Strided(first), Strided(second), mode);
  }

  const char* name;
  AscendC::LocalTensor<T> first;
  AscendC::LocalTensor<T> second;
  AscendC::CMPMODE mode;
};

}  // namespace foothill::abi

namespace AscendC {

template <class T, bool kIsSetMask = true>
void Duplicate(const LocalTensor<T>& dst, ::foothill::abi::Exactly<T> value, int32_t count) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(Duplicate, kIsLane);
  abi::Apply("Duplicate", abi::Function::kCopy, abi::Count(count), abi::Strided(dst), abi::Repeating(value));
}

template <class T, bool kIsSetMask = true>
void Duplicate(const LocalTensor<T>& dst, ::foothill::abi::Exactly<T> value, ::foothill::abi::Mask mask,
               uint8_t repeat, uint16_t blockStride, uint8_t repeatStride) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(Duplicate, kIsLane);
  abi::Apply("Duplicate", abi::Function::kCopy, mask.Repeated<kIsSetMask>(repeat),
             abi::Strided(dst, blockStride, repeatStride), abi::Repeating(value));
}

// first, first + 1, ...
template <class T>
void CreateVecIndex(const LocalTensor<T>& dst, ::foothill::abi::Exactly<T> first, uint32_t count) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(CreateVecIndex, kIsArithmetic);
  const T step = 1;
  abi::Progression("CreateVecIndex", abi::Count(static_cast<int32_t>(count)), abi::Strided(dst), &first,
                   &step);
}

template <class T>
void CreateVecIndex(const LocalTensor<T>& dst, ::foothill::abi::Exactly<T> first, ::foothill::abi::Mask mask,
                    uint8_t repeat, uint16_t blockStride, uint8_t repeatStride) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(CreateVecIndex, kIsArithmetic);
  const T step = 1;
  abi::Progression("CreateVecIndex", mask.Repeated<true>(repeat),
                   abi::Strided(dst, blockStride, repeatStride), &first, &step);
}

template <class T>
void ArithProgression(const LocalTensor<T>& dst, ::foothill::abi::Exactly<T> first,
                      ::foothill::abi::Exactly<T> step, int32_t count) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(ArithProgression, kIsArithmetic);
  abi::Progression("ArithProgression", abi::Count(count), abi::Strided(dst), &first, &step);
}

template <class T>
void Arange(const LocalTensor<T>& dst, ::foothill::abi::Exactly<T> first, ::foothill::abi::Exactly<T> step,
            int32_t count) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(Arange, kIsArithmetic);
  abi::Progression("Arange", abi::Count(count), abi::Strided(dst), &first, &step);
}

struct CopyRepeatParams {
  CopyRepeatParams() = default;
  CopyRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat, uint16_t srcRepeat)
      : dstStride(dstBlock), srcStride(srcBlock), dstRepeatSize(dstRepeat), srcRepeatSize(srcRepeat) {}

  uint16_t dstStride = 1;
  uint16_t srcStride = 1;
  uint16_t dstRepeatSize = 8;
  uint16_t srcRepeatSize = 8;
};

template <class T, bool kIsSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, ::foothill::abi::Mask mask, uint8_t repeat,
          const CopyRepeatParams& params) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(Copy, kIsLane);
  abi::Apply("Copy", abi::Function::kCopy, mask.Repeated<kIsSetMask>(repeat),
             abi::Strided(dst, params.dstStride, params.dstRepeatSize),
             abi::Strided(src, params.srcStride, params.srcRepeatSize));
}

// A bit for each element, lowest first. The bits of a repeat follow those of the one before, whatever the
// strides of dst say.
template <class T, class Bits, bool kIsSetMask = true>
void Compare(const LocalTensor<Bits>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
             CMPMODE mode, uint32_t count) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(Compare, kIsArithmetic);
  abi::Compare("Compare", abi::Count(static_cast<int32_t>(count)), dst.place(), abi::Strided(src0),
               abi::Strided(src1), mode);
}

template <class T, class Bits, bool kIsSetMask = true>
void Compare(const LocalTensor<Bits>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
             CMPMODE mode, ::foothill::abi::Mask mask, uint8_t repeat, const BinaryRepeatParams& params) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(Compare, kIsArithmetic);
  abi::Compare("Compare", mask.Repeated<kIsSetMask>(repeat), dst.place(),
               abi::Strided(src0, params.src0BlkStride, params.src0RepStride),
               abi::Strided(src1, params.src1BlkStride, params.src1RepStride), mode);
}

#define FOOTHILL_WHOLE_TENSORS(sign, mode)                                                                \
  template <class T>                                                                                      \
  ::foothill::abi::PendingComparison<T> operator sign(const LocalTensor<T>& a, const LocalTensor<T>& b) { \
    return {"operator" #sign, a, b, CMPMODE::mode};                                                       \
  }
FOOTHILL_WHOLE_TENSORS(<, LT)
FOOTHILL_WHOLE_TENSORS(>, GT)
FOOTHILL_WHOLE_TENSORS(<=, LE)
FOOTHILL_WHOLE_TENSORS(>=, GE)
FOOTHILL_WHOLE_TENSORS(==, EQ)
FOOTHILL_WHOLE_TENSORS(!=, NE)
#undef FOOTHILL_WHOLE_TENSORS

#define FOOTHILL_COMPARE_SCALAR(Name)                                                                        \
  template <class T, class Bits, bool kIsSetMask = true>                                                     \
  void Name(const LocalTensor<Bits>& dst, const LocalTensor<T>& src, ::foothill::abi::Exactly<T> scalar,     \
            CMPMODE mode, uint32_t count) {                                                                  \
    namespace abi = ::foothill::abi;                                                                         \
    FOOTHILL_TAKES(Name, kIsArithmetic);                                                                     \
    abi::Compare(#Name, abi::Count(static_cast<int32_t>(count)), dst.place(), abi::Strided(src),             \
                 abi::Repeating(scalar), mode);                                                              \
  }                                                                                                          \
  template <class T, class Bits, bool kIsSetMask = true>                                                     \
  void Name(const LocalTensor<Bits>& dst, const LocalTensor<T>& src, ::foothill::abi::Exactly<T> scalar,     \
            CMPMODE mode, ::foothill::abi::Mask mask, uint8_t repeat, const UnaryRepeatParams& params) {     \
    namespace abi = ::foothill::abi;                                                                         \
    FOOTHILL_TAKES(Name, kIsArithmetic);                                                                     \
    abi::Compare(#Name, mask.Repeated<kIsSetMask>(repeat), dst.place(),                                      \
                 abi::Strided(src, params.srcBlkStride, params.srcRepStride), abi::Repeating(scalar), mode); \
  }
FOOTHILL_COMPARE_SCALAR(CompareScalar)
FOOTHILL_COMPARE_SCALAR(Compares)
#undef FOOTHILL_COMPARE_SCALAR

// VSEL_CMPMASK_SPR uses the same bits for every repeat; the others use them up as they go.
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

// Bit 1 takes src0. src1 is a tensor or a scalar.
#define FOOTHILL_SELECT(Second, dense, strided)                                                     \
  template <class T, class Bits, bool kIsSetMask = true>                                            \
  void Select(const LocalTensor<T>& dst, const LocalTensor<Bits>& bits, const LocalTensor<T>& src0, \
              const Second<T>& src1, SELMODE mode, uint32_t count) {                                \
    namespace abi = ::foothill::abi;                                                                \
    FOOTHILL_TAKES(Select, kIsLane);                                                                \
    abi::Select(abi::Count(static_cast<int32_t>(count)), abi::Strided(dst), bits.place(),           \
                mode == SELMODE::VSEL_CMPMASK_SPR, abi::Strided(src0), dense);                      \
  }                                                                                                 \
  template <class T, class Bits, bool kIsSetMask = true>                                            \
  void Select(const LocalTensor<T>& dst, const LocalTensor<Bits>& bits, const LocalTensor<T>& src0, \
              const Second<T>& src1, SELMODE mode, ::foothill::abi::Mask mask, uint8_t repeat,      \
              const BinaryRepeatParams& params) {                                                   \
    namespace abi = ::foothill::abi;                                                                \
    FOOTHILL_TAKES(Select, kIsLane);                                                                \
    abi::Select(mask.Repeated<kIsSetMask>(repeat),                                                  \
                abi::Strided(dst, params.dstBlkStride, params.dstRepStride), bits.place(),          \
                mode == SELMODE::VSEL_CMPMASK_SPR,                                                  \
                abi::Strided(src0, params.src0BlkStride, params.src0RepStride), strided);           \
  }
FOOTHILL_SELECT(LocalTensor, abi::Strided(src1),
                abi::Strided(src1, params.src1BlkStride, params.src1RepStride))
FOOTHILL_SELECT(::foothill::abi::Exactly, abi::Repeating(src1), abi::Repeating(src1))
#undef FOOTHILL_SELECT

// The offsets and the base are in bytes from the start of src.
template <class T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
            uint32_t base, uint32_t count) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(Gather, kIsLane);
  abi::Gather(abi::Count(static_cast<int32_t>(count)), abi::Strided(dst), src.place(), offsets.place(), base);
}

template <class T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
            uint32_t base, ::foothill::abi::Mask mask, uint8_t repeat, uint16_t dstRepStride) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(Gather, kIsLane);
  abi::Gather(mask.Repeated<true>(repeat), abi::Strided(dst, 1, dstRepStride), src.place(), offsets.place(),
              base);
}

// The mirror of Gather: the offsets and the base are in bytes from the start of dst.
template <class T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
             uint32_t base, uint32_t count) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(Scatter, kIsLane);
  abi::Scatter(abi::Count(static_cast<int32_t>(count)), dst.place(), abi::Strided(src), offsets.place(),
               base);
}

template <class T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
             uint32_t base, ::foothill::abi::Mask mask, uint8_t repeat, uint8_t srcRepStride) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(Scatter, kIsLane);
  abi::Scatter(mask.Repeated<true>(repeat), dst.place(), abi::Strided(src, 1, srcRepStride), offsets.place(),
               base);
}

struct GatherRepeatParams {
  GatherRepeatParams() = default;
  GatherRepeatParams(uint8_t dstBlock, uint8_t dstRepeat) : dstBlkStride(dstBlock), dstRepStride(dstRepeat) {}

  uint8_t dstBlkStride = 1;
  uint8_t dstRepStride = 8;
};

// Each repeat copies 8 blocks, whose offsets are in bytes from the start of src.
template <class T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
             uint8_t repeat, const GatherRepeatParams& params) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(Gatherb, kIsLane);
  abi::GatherBlocks(abi::Strided(dst, params.dstBlkStride, params.dstRepStride), src.place(), offsets.place(),
                    repeat);
}

struct GatherMaskParams {
  GatherMaskParams() = default;
  GatherMaskParams(uint8_t srcBlock, uint16_t repeats, uint16_t srcRepeat, uint8_t patternRepeat)
      : src0BlockStride(srcBlock),
        repeatTimes(repeats),
        src0RepeatStride(srcRepeat),
        src1RepeatStride(patternRepeat) {}

  uint8_t src0BlockStride = 1;
  uint16_t repeatTimes = 1;
  uint16_t src0RepeatStride = 8;
  uint8_t src1RepeatStride = 8;
};

// Packs the elements whose bit is set. With reduceMode each repeat has `mask` elements; without, a full 256
// bytes.
template <class T, class Bits>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<Bits>& pattern,
                bool reduceMode, uint32_t mask, const GatherMaskParams& params, uint64_t& packedCount) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(GatherMask, kIsLane);
  const abi::Operand bits = abi::Strided(pattern, 1, params.src1RepeatStride);
  packedCount =
      abi::GatherMask(dst.place(), abi::Strided(src, params.src0BlockStride, params.src0RepeatStride), &bits,
                      0, reduceMode ? mask : 256 / sizeof(T), params.repeatTimes);
}

// Patterns: 1 and 2 are the even and the odd elements, 3 to 6 one of each four, and 7 all.
template <class T>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t pattern, bool reduceMode,
                uint32_t mask, const GatherMaskParams& params, uint64_t& packedCount) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(GatherMask, kIsLane);
  packedCount =
      abi::GatherMask(dst.place(), abi::Strided(src, params.src0BlockStride, params.src0RepeatStride),
                      nullptr, pattern, reduceMode ? mask : 256 / sizeof(T), params.repeatTimes);
}

struct BrcbRepeatParams {
  BrcbRepeatParams() = default;
  BrcbRepeatParams(uint16_t dstBlock, uint16_t dstRepeat) : dstBlkStride(dstBlock), dstRepStride(dstRepeat) {}

  uint16_t dstBlkStride = 1;
  uint16_t dstRepStride = 8;
};

// Each repeat takes 8 elements, and fills a block with each.
template <class T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeat,
          const BrcbRepeatParams& params) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(Brcb, kIsLane);
  abi::SpreadToBlocks(abi::Strided(dst, params.dstBlkStride, params.dstRepStride), src.place(), repeat);
}

// Both tensors are dense, and src has extent 1 on kAxis.
#define FOOTHILL_BROADCAST(Name)                                                                       \
  template <class T, int32_t kRank, int32_t kAxis, bool kReuseSource = false>                          \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape,            \
            const uint32_t* srcShape, const LocalTensor<uint8_t>& /*scratch*/ = {}) {                  \
    static_assert(kAxis >= 0 && kAxis < kRank && kRank <= 2,                                           \
                  #Name " takes rank 1 or 2, and an axis below the rank");                             \
    ::foothill::abi::Broadcast(dst.place(), src.place(), sizeof(T), kRank, kAxis, dstShape, srcShape); \
  }
FOOTHILL_BROADCAST(BroadCast)
FOOTHILL_BROADCAST(Broadcast)
#undef FOOTHILL_BROADCAST

}  // namespace AscendC
