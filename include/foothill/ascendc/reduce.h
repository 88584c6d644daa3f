// Reductions. A sum is a pairwise tree in the element type; in half it clamps to 65504 at each step. Of equal
// extremes the first counts, and a NaN beats any number. An index is stored as raw integer bits.
#pragma once

#include "vector.h"

namespace AscendC {

// The result goes to dst[0]. `work` is not touched.
template <class T, bool kIsSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& /*work*/,
               int32_t count) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(ReduceSum, kIsFloat);
  abi::ReduceAll("ReduceSum", abi::Reduction::kSum, abi::Count(count), dst.place(), abi::Strided(src), false);
}

template <class T>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& /*work*/,
               ::foothill::abi::Mask mask, int32_t repeat, int32_t srcRepStride) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(ReduceSum, kIsFloat);
  abi::ReduceAll("ReduceSum", abi::Reduction::kSum, mask.Repeated<true>(repeat), dst.place(),
                 abi::Strided(src, 1, srcRepStride), false);
}

// The result of the last ReduceSum.
template <class T>
T GetAccVal() {
  FOOTHILL_TAKES(GetAccVal, kIsFloat);
  return ::foothill::abi::Accumulator();
}

// ReduceMax and ReduceMin put the value in dst[0] and, with calIndex, its index in dst[1].
// WholeReduceMax and WholeReduceMin give a result for each repeat; dstRepStride counts results.
#define FOOTHILL_EXTREME(Kind)                                                                             \
  template <class T>                                                                                       \
  void Reduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& /*work*/,  \
                    int32_t count, bool calIndex = false) {                                                \
    namespace abi = ::foothill::abi;                                                                       \
    FOOTHILL_TAKES(Reduce##Kind, kIsFloat);                                                                \
    abi::ReduceAll("Reduce" #Kind, abi::Reduction::k##Kind, abi::Count(count), dst.place(),                \
                   abi::Strided(src), calIndex);                                                           \
  }                                                                                                        \
  template <class T>                                                                                       \
  void Reduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& /*work*/,  \
                    ::foothill::abi::Mask mask, int32_t repeat, int32_t srcRepStride,                      \
                    bool calIndex = false) {                                                               \
    namespace abi = ::foothill::abi;                                                                       \
    FOOTHILL_TAKES(Reduce##Kind, kIsFloat);                                                                \
    abi::ReduceAll("Reduce" #Kind, abi::Reduction::k##Kind, mask.Repeated<true>(repeat), dst.place(),      \
                   abi::Strided(src, 1, srcRepStride), calIndex);                                          \
  }                                                                                                        \
  template <class T, bool kIsSetMask = true>                                                               \
  void WholeReduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src, ::foothill::abi::Mask mask, \
                         uint8_t repeat, uint16_t dstRepStride, uint16_t srcBlkStride,                     \
                         uint16_t srcRepStride, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {      \
    namespace abi = ::foothill::abi;                                                                       \
    FOOTHILL_TAKES(WholeReduce##Kind, kIsFloat);                                                           \
    abi::ReduceGroups("WholeReduce" #Kind, abi::Reduction::k##Kind, mask.Repeated<kIsSetMask>(repeat),     \
                      dst.place(), dstRepStride, abi::Strided(src, srcBlkStride, srcRepStride),            \
                      256 / sizeof(T), order);                                                             \
  }
FOOTHILL_EXTREME(Max)
FOOTHILL_EXTREME(Min)
#undef FOOTHILL_EXTREME

template <class T, bool kIsSetMask = true>
void WholeReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, ::foothill::abi::Mask mask,
                    uint8_t repeat, uint16_t dstRepStride, uint16_t srcBlkStride, uint16_t srcRepStride) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(WholeReduceSum, kIsFloat);
  abi::ReduceGroups("WholeReduceSum", abi::Reduction::kSum, mask.Repeated<kIsSetMask>(repeat), dst.place(),
                    dstRepStride, abi::Strided(src, srcBlkStride, srcRepStride), 256 / sizeof(T),
                    ReduceOrder::ORDER_ONLY_VALUE);
}

// WholeReduceSum with its arguments in another order. A repeat has one result, so dstBlkStride means nothing.
template <class T, bool kIsSetMask = true>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeat, int32_t mask,
                     int32_t /*dstBlkStride*/, int32_t srcBlkStride, int32_t dstRepStride,
                     int32_t srcRepStride) {
  AscendC::WholeReduceSum<T, kIsSetMask>(dst, src, mask, repeat, dstRepStride, srcBlkStride, srcRepStride);
}

// A result for each block or pair that has a lane in the mask. Here the repeat comes before the mask, and
// dstRepStride counts the results of whole repeats.
#define FOOTHILL_GROUPS(Name, kReduction, lanes)                                                         \
  template <class T, bool kIsSetMask = true>                                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeat,                        \
            ::foothill::abi::Mask mask, uint16_t dstRepStride, uint16_t srcBlkStride,                    \
            uint16_t srcRepStride) {                                                                     \
    namespace abi = ::foothill::abi;                                                                     \
    FOOTHILL_TAKES(Name, kIsFloat);                                                                      \
    abi::ReduceGroups(#Name, abi::Reduction::kReduction, mask.Repeated<kIsSetMask>(repeat), dst.place(), \
                      dstRepStride, abi::Strided(src, srcBlkStride, srcRepStride), lanes,                \
                      ReduceOrder::ORDER_ONLY_VALUE);                                                    \
  }
FOOTHILL_GROUPS(BlockReduceSum, kSum, 32 / sizeof(T))
FOOTHILL_GROUPS(BlockReduceMax, kMax, 32 / sizeof(T))
FOOTHILL_GROUPS(BlockReduceMin, kMin, 32 / sizeof(T))
FOOTHILL_GROUPS(PairReduceSum, kSum, 2)
#undef FOOTHILL_GROUPS

// `outter` rows that are `inner` elements apart, of which the first n count.
struct SumParams {
  uint32_t outter = 1;
  uint32_t inner = 0;
  uint32_t n = 0;
};

template <class T, int32_t kReduceDim = -1, bool... kOptions>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const SumParams& params) {
  FOOTHILL_TAKES(Sum, kIsFloat);
  ::foothill::abi::SumLines("Sum", dst.place(), ::foothill::abi::Strided(src), params.outter, params.n,
                            params.inner, 1);
}

template <class T, int32_t kReduceDim = -1, bool... kOptions>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& /*scratch*/,
         const SumParams& params) {
  AscendC::Sum(dst, src, params);
}

// R is the axis of a matrix that is reduced, and A the one that stays.
namespace Pattern::Reduce {
struct AR {};
struct RA {};
}  // namespace Pattern::Reduce

// With rowsArePadded, each row of src starts a block.
template <class T, class Axes, bool kReuseSource = false>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* shape,
               bool rowsArePadded) {
  namespace abi = ::foothill::abi;
  FOOTHILL_TAKES(ReduceSum, kIsFloat);
  constexpr uint32_t kPerBlock = 32 / sizeof(T);
  const uint32_t pitch = rowsArePadded ? (shape[1] + kPerBlock - 1) / kPerBlock * kPerBlock : shape[1];
  if constexpr (std::is_same_v<Axes, Pattern::Reduce::AR>) {
    abi::SumLines("ReduceSum", dst.place(), abi::Strided(src), shape[0], shape[1], pitch, 1);
  } else {
    static_assert(std::is_same_v<Axes, Pattern::Reduce::RA>, "the pattern must be AR or RA");
    abi::SumLines("ReduceSum", dst.place(), abi::Strided(src), shape[1], shape[0], 1, pitch);
  }
}

template <class T, class Axes, bool kReuseSource = false>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& /*scratch*/,
               const uint32_t* shape, bool rowsArePadded) {
  AscendC::ReduceSum<T, Axes>(dst, src, shape, rowsArePadded);
}

}  // namespace AscendC
