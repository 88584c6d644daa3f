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

enum class TransposeType : uint8_t {
  TRANSPOSE_TYPE_NONE,
  TRANSPOSE_ND2ND_B16,
  TRANSPOSE_NCHW2NHWC,
  TRANSPOSE_NHWC2NCHW
};

struct TransposeParamsExt {
  TransposeParamsExt() = default;
  TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
      : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

  uint16_t nSize = 0;
  uint16_t cSize = 0;
  uint16_t hSize = 0;
  uint16_t wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& /*scratch*/,
               const TransposeParamsExt& params) {
  namespace abi = ::foothill::abi;
  static_assert(sizeof(T) <= 4, "Transpose takes elements of at most 32 bits");
  const uint32_t pixels = uint32_t{params.hSize} * params.wSize;
  if (params.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC)
    return abi::TransposeMatrices(dst.place(), src.place(), sizeof(T), params.nSize, params.cSize, pixels);
  if (params.transposeType == TransposeType::TRANSPOSE_NHWC2NCHW)
    return abi::TransposeMatrices(dst.place(), src.place(), sizeof(T), params.nSize, pixels, params.cSize);
  if (params.transposeType != TransposeType::TRANSPOSE_ND2ND_B16 || sizeof(T) != 2)
    abi::FailAssertion("the transposeType fits",
                       "Transpose takes ND2ND_B16 for 16 bits, NCHW2NHWC or NHWC2NCHW");
  abi::TransposeSquare(dst.place(), src.place());
}

// The strides are in blocks, and are added to every address. With one repeat they are added before it starts.
struct TransDataTo5HDParams {
  TransDataTo5HDParams() = default;
  TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dstRepeat, uint16_t srcRepeat)
      : dstHighHalf(dstHigh),
        srcHighHalf(srcHigh),
        repeatTimes(repeats),
        dstRepStride(dstRepeat),
        srcRepStride(srcRepeat) {}

  bool dstHighHalf = false;
  bool srcHighHalf = false;
  uint8_t repeatTimes = 1;
  uint16_t dstRepStride = 0;
  uint16_t srcRepStride = 0;
};

}  // namespace AscendC

namespace foothill::abi {

// `place_of` gives the place of a list's entry.
template <class T, class List, class PlaceOf>
void TransposeLists(const List& dst, const List& src, const AscendC::TransDataTo5HDParams& params,
                    PlaceOf place_of) {
  static_assert(sizeof(T) <= 4, "TransDataTo5HD takes elements of at most 32 bits");
  BlockList to = {{}, params.dstRepStride, params.dstHighHalf};
  BlockList from = {{}, params.srcRepStride, params.srcHighHalf};
  for (uint32_t index = 0; index < AscendC::NCHW_CONV_ADDR_LIST_SIZE; ++index) {
    to.blocks[index] = place_of(dst, index);
    from.blocks[index] = place_of(src, index);
  }
  TransposeBlocks(to, from, sizeof(T), params.repeatTimes);
}

inline Local PlaceOfListedAddress(uint64_t address) {
  return PlaceOfPointer("TransDataTo5HD", Memory::kUnified, reinterpret_cast<const void*>(address));
}

}  // namespace foothill::abi

namespace AscendC {

// A repeat reads a block at each of 16 places, as the rows of a matrix, and writes that matrix's transpose to
// 16 others. Of 8-bit elements it moves half of each block.
template <class T>
void TransDataTo5HD(const LocalTensor<T>* dst, const LocalTensor<T>* src,
                    const TransDataTo5HDParams& params) {
  ::foothill::abi::TransposeLists<T>(dst, src, params,
                                     [](auto list, uint32_t index) { return list[index].place(); });
}

// The lists have the results of GetPhyAddr.
template <class T>
void TransDataTo5HD(const uint64_t* dst, const uint64_t* src, const TransDataTo5HDParams& params) {
  ::foothill::abi::TransposeLists<T>(dst, src, params, [](auto list, uint32_t index) {
    return ::foothill::abi::PlaceOfListedAddress(list[index]);
  });
}

template <class T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                    const TransDataTo5HDParams& params) {
  ::foothill::abi::TransposeLists<T>(dst, src, params, [](const auto& list, uint32_t index) {
    return ::foothill::abi::PlaceOfListedAddress(list.GetValue(index));
  });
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
