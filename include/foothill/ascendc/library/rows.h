// Reductions, selection and padding of the rows of a matrix.
#pragma once

#include "../reduce.h"
#include "call.h"

namespace AscendC {

// firstAxis rows of srcLastAxis elements. Those of the mask may be longer.
struct SelectWithBytesMaskShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;
};

// `outter` rows that are `inner` elements apart, of which the first n count.
struct MeanParams {
  uint32_t outter = 1;
  uint32_t inner = 0;
  uint32_t n = 0;
};

struct PadParams {
  PadParams() = default;
  PadParams(uint16_t left, uint16_t right, int32_t value) : leftPad(left), rightPad(right), padValue(value) {}

  uint16_t leftPad = 0;
  uint16_t rightPad = 0;
  int32_t padValue = 0;
};

}  // namespace AscendC

namespace foothill::abi {

// A call that may work in its source needs no scratch.
template <class Axes, class T>
void ReduceByPattern(const char* name, TableReduction reduction, const AscendC::LocalTensor<T>& dst,
                     const AscendC::LocalTensor<T>& src, const uint32_t* shape, bool rows_are_padded,
                     const Scratch* scratch) {
  static_assert(kIsOneOf<Axes, AscendC::Pattern::Reduce::AR, AscendC::Pattern::Reduce::RA>,
                "the pattern must be AR or RA");
  ReduceTable(name, reduction, dst.place(),
              TableOf(src, shape[0], shape[1], rows_are_padded ? PaddedToBlocks<T>(shape[1]) : shape[1]),
              std::is_same_v<Axes, AscendC::Pattern::Reduce::AR>, scratch);
}

template <class T>
inline constexpr bool kIsTruth = kIsOneOf<T, uint8_t, float>;

template <class T>
Table ChoiceOf(const AscendC::LocalTensor<T>& tensor, const AscendC::SelectWithBytesMaskShapeInfo& shape) {
  return TableOf(tensor, shape.firstAxis, shape.srcLastAxis, shape.srcLastAxis);
}
template <class T>
Table ChoiceOf(const T& value, const AscendC::SelectWithBytesMaskShapeInfo& /*shape*/) {
  return ValueTable(value);
}

}  // namespace foothill::abi

namespace AscendC {

// As the ReduceSum of this form.
#define FOOTHILL_BY_PATTERN(Name, kReduction, kTakes)                                                       \
  FOOTHILL_WITH_SCRATCH((template <class T, class Axes, bool kReuseSource = false>), Name,                  \
                        (const LocalTensor<T>& dst, const LocalTensor<T>& src),                             \
                        (, const uint32_t* shape, bool rowsArePadded), FOOTHILL_TAKES(Name, kTakes);        \
                        abi::ReduceByPattern<Axes>(#Name, abi::TableReduction::kReduction, dst, src, shape, \
                                                   rowsArePadded, kReuseSource ? nullptr : &scratch))
FOOTHILL_BY_PATTERN(ReduceMax, kMax, kIsFloat)
FOOTHILL_BY_PATTERN(ReduceMin, kMin, kIsFloat)
FOOTHILL_BY_PATTERN(ReduceMean, kMean, kIsFloat)
FOOTHILL_BY_PATTERN(ReduceProd, kProduct, kIsFloat)
FOOTHILL_BY_PATTERN(ReduceAny, kAny, kIsTruth)
FOOTHILL_BY_PATTERN(ReduceAll, kAll, kIsTruth)
#undef FOOTHILL_BY_PATTERN

// A row of one repeat needs no scratch.
FOOTHILL_WITH_SCRATCH((template <class T, class Sum = T, bool kReuseSource = false,
                                 bool kIsBasicBlock = false, int32_t kReduceDim = -1>
                       ),
                      Mean, (const LocalTensor<T>& dst, const LocalTensor<T>& src),
                      (, const MeanParams& params), FOOTHILL_TAKES(Mean, kIsFloat);
                      abi::ReduceTable("Mean", abi::TableReduction::kMean, dst.place(),
                                       abi::TableOf(src, params.outter, params.n, params.inner), true,
                                       params.n * sizeof(T) > 256 ? &scratch : nullptr))

// A mask element of 0 takes src0, and any other src1. One of the two is a scalar.
#define FOOTHILL_SELECT_BY_BYTES(Name, First, Second)                                                        \
  template <class T, class Flag, bool kReuseMask = true>                                                     \
  void Name(const LocalTensor<T>& dst, const First<T>& src0, const Second<T>& src1,                          \
            const LocalTensor<Flag>& mask, const LocalTensor<uint8_t>& scratch,                              \
            const SelectWithBytesMaskShapeInfo& shape) {                                                     \
    namespace abi = ::foothill::abi;                                                                         \
    static_assert(abi::kIsFloat<T> && std::is_integral_v<Flag> && sizeof(Flag) <= 4,                         \
                  #Name " takes half or float, and a mask of integers of at most 32 bits");                  \
    abi::SelectByElements(abi::ChoiceOf(dst, shape), abi::ChoiceOf(src0, shape), abi::ChoiceOf(src1, shape), \
                          abi::TableOf(mask, shape.firstAxis, shape.srcLastAxis, shape.maskLastAxis),        \
                          {scratch.place(), true});                                                          \
  }
FOOTHILL_SELECT_BY_BYTES(SelectWithBytesMask, LocalTensor, ::foothill::abi::Exactly)
FOOTHILL_SELECT_BY_BYTES(SelectWithBytesMask, ::foothill::abi::Exactly, LocalTensor)
FOOTHILL_SELECT_BY_BYTES(Select, LocalTensor, ::foothill::abi::Exactly)
FOOTHILL_SELECT_BY_BYTES(Select, ::foothill::abi::Exactly, LocalTensor)
#undef FOOTHILL_SELECT_BY_BYTES

// Each row of dst starts a block, and has the first srcOriWidth elements of a row of src between the
// paddings.
FOOTHILL_WITH_SCRATCH((template <class T>), Pad,
                      (const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& params),
                      (, const tiling::PadTiling& tiling), FOOTHILL_TAKES(Pad, kIsLane);
                      const auto value = static_cast<T>(params.padValue);
                      abi::PadRows(dst.place(),
                                   abi::TableOf(src, tiling.srcHeight, tiling.srcOriWidth, tiling.srcWidth),
                                   params.leftPad, params.rightPad, &value, scratch))

}  // namespace AscendC
