// Vector instructions on small dense matrices. Scratch tensors are not touched.
#pragma once

#include "library_tiling.h"
#include "vector.h"

namespace AscendC {

// Of 16 x 16 elements.
template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
  static_assert(sizeof(T) == 2, "Transpose takes elements of 16 bits");
  ::foothill::abi::TransposeSquare(dst.place(), src.place());
}

struct UnPadParams {
  UnPadParams() = default;
  UnPadParams(uint16_t left, uint16_t right) : leftPad(left), rightPad(right) {}

  uint16_t leftPad = 0;
  uint16_t rightPad = 0;
};

// Packs the rows of src, without so many elements at each end.
template <class T>
void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& params,
           const tiling::UnPadTiling& shape) {
  FOOTHILL_TAKES(UnPad, kIsLane);
  ::foothill::abi::DropRowEnds(dst.place(), src.place(), sizeof(T), shape.srcHeight, shape.srcWidth,
                               params.leftPad, params.rightPad);
}

template <class T>
void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& params,
           const LocalTensor<uint8_t>& /*scratch*/, const tiling::UnPadTiling& shape) {
  AscendC::UnPad(dst, src, params, shape);
}

struct CumSumConfig {
  bool isLastAxis = true;
  bool isReuseSource = false;
  bool outputLastRow = false;
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

// `outter` rows of `inner` elements, which fill whole blocks.
struct CumSumInfo {
  uint32_t outter = 0;
  uint32_t inner = 0;
};

// Sums are float, and each is rounded once.
template <class T, const CumSumConfig& kConfig = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,
            const CumSumInfo& info) {
  FOOTHILL_TAKES(CumSum, kIsFloat);
  const ::foothill::abi::Local last = lastRow.place();
  ::foothill::abi::RunningSums(dst.place(), kConfig.outputLastRow ? &last : nullptr,
                               ::foothill::abi::Strided(src), info.outter, info.inner, kConfig.isLastAxis);
}

template <class T, const CumSumConfig& kConfig = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,
            const LocalTensor<uint8_t>& /*scratch*/, const CumSumInfo& info) {
  AscendC::CumSum<T, kConfig>(dst, lastRow, src, info);
}

}  // namespace AscendC
