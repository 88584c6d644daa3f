// To and from integers, with a scale and an offset.
#pragma once

#include "call.h"

namespace AscendC {

// Counts that are known when the kernel is compiled. The same counts are given as arguments.
struct AscendQuantConfig {
  constexpr AscendQuantConfig(uint32_t count, uint32_t offsets, uint32_t scales, uint32_t scratchSize)
      : calcCount(count), offsetCount(offsets), scaleCount(scales), workLocalSize(scratchSize) {}

  uint32_t calcCount;
  uint32_t offsetCount;
  uint32_t scaleCount;
  uint32_t workLocalSize;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG = {0, 0, 0, 0};

// m rows of n elements, of which calCount count.
struct DequantParams {
  uint32_t m;
  uint32_t n;
  uint32_t calCount;
};

// The first reads {1, n, c} as {n / c, c, c}, if c divides n and fills whole blocks of dst.
enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

// Of tensors that have a value for each group of rows; without it, their sizes tell how many groups there
// are.
struct AntiQuantShapeInfo {
  uint32_t offsetHeight = 0;
  uint32_t offsetWidth = 0;
  uint32_t scaleHeight = 0;
  uint32_t scaleWidth = 0;
};

}  // namespace AscendC

namespace foothill::abi {

template <class T>
void QuantizeRows(const AscendC::LocalTensor<int8_t>& dst, const AscendC::LocalTensor<T>& src,
                  const Table& scale, const Table& offset, uint32_t count, const Scratch& scratch) {
  static_assert(kIsFloat<T>, "AscendQuant takes half or float");
  const uint32_t cols = scale.value != nullptr ? count : scale.cols;
  if (count == 0) return;
  if (cols == 0 || count % cols != 0)
    FailAssertion("calCount % scaleCount == 0", "AscendQuant has %u elements and %u scales", count, cols);
  QuantizeInHalf(TableOf(dst, count / cols, cols, cols), TableOf(src, count / cols, cols, cols), scale,
                 offset, scratch);
}

template <AscendC::DeQuantMode kMode, class Scale, class Dst>
void DequantizeRows(const AscendC::LocalTensor<Dst>& dst, const AscendC::LocalTensor<int32_t>& src,
                    const Table& scale, AscendC::DequantParams shape, const Scratch& scratch) {
  static_assert(kIsOneOf<Dst, half, bfloat16_t, float> && kIsOneOf<Scale, float, bfloat16_t, uint64_t>,
                "AscendDequant gives a float type, from a scale of float, bfloat16_t or uint64_t");
  const uint32_t cols = shape.calCount;
  if (kMode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW && shape.m == 1 && cols > 0 &&
      shape.n % cols == 0 && PaddedToBlocks<Dst>(cols) == cols)
    shape = {shape.n / cols, cols, cols};
  Dequantize("AscendDequant", TableOf(dst, shape.m, cols, PaddedToBlocks<Dst>(shape.n)),
             TableOf(src, shape.m, cols, shape.n), scale, nullptr, scratch);
}

// src is k x n, or transposed n x k.
template <class Src, class Dst, bool kIsTransposed>
struct AntiQuantCall {
  static_assert(kIsOneOf<Src, int8_t, AscendC::int4b_t> && kIsOneOf<Dst, half, bfloat16_t>,
                "AscendAntiQuant takes int8_t or int4b_t, and gives half or bfloat16_t");

  AntiQuantCall(const AscendC::LocalTensor<Src>& src, uint32_t depth)
      : k(depth), n(depth != 0 ? src.GetSize() / depth : 0) {}

  template <class T>
  Table Matrix(const AscendC::LocalTensor<T>& tensor, uint32_t depth) const {
    return kIsTransposed ? TableOf(tensor, n, depth, depth) : TableOf(tensor, depth, n, n);
  }

  Table Groups(const AscendC::LocalTensor<Dst>& tensor, uint32_t height, uint32_t width) const {
    const uint32_t given = kIsTransposed ? width : height;
    return Matrix(tensor, given != 0 ? given : n != 0 && tensor.GetSize() >= n ? tensor.GetSize() / n : 1);
  }

  void Run(const AscendC::LocalTensor<Dst>& dst, const AscendC::LocalTensor<Src>& src, const Table& offset,
           const Table& scale, const Scratch& scratch) const {
    Dequantize("AscendAntiQuant", Matrix(dst, k), Matrix(src, k), scale, &offset, scratch);
  }

  uint32_t k;
  uint32_t n;
};

}  // namespace foothill::abi

namespace AscendC {

// src * scale + offset, all in half, and then rounded to nearest even. A tensor has a value for each column.
FOOTHILL_WITH_SCRATCH((template <class T, bool kReuseSource = false,
                                 const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG>
                       ),
                      AscendQuant, (const LocalTensor<int8_t>& dst, const LocalTensor<T>& src),
                      (, float scale, float offset, uint32_t count),
                      abi::QuantizeRows(dst, src, abi::ValueTable(scale), abi::ValueTable(offset), count,
                                        scratch))
FOOTHILL_WITH_SCRATCH((template <class T, bool kReuseSource = false,
                                 const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG>
                       ),
                      AscendQuant, (const LocalTensor<int8_t>& dst, const LocalTensor<T>& src),
                      (, float scale, float offset),
                      abi::QuantizeRows(dst, src, abi::ValueTable(scale), abi::ValueTable(offset),
                                        src.GetSize(), scratch))
FOOTHILL_WITH_SCRATCH((template <class T, bool kReuseSource = false,
                                 const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG>
                       ),
                      AscendQuant, (const LocalTensor<int8_t>& dst, const LocalTensor<T>& src),
                      (, const LocalTensor<T>& scale, ::foothill::abi::Exactly<T> offset, uint32_t scaleCount,
                       uint32_t count),
                      abi::QuantizeRows(dst, src, abi::RowOf(scale, scaleCount), abi::ValueTable(offset),
                                        count, scratch))
FOOTHILL_WITH_SCRATCH((template <class T, bool kReuseSource = false,
                                 const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG>
                       ),
                      AscendQuant, (const LocalTensor<int8_t>& dst, const LocalTensor<T>& src),
                      (, const LocalTensor<T>& scale, ::foothill::abi::Exactly<T> offset),
                      abi::QuantizeRows(dst, src, abi::RowOf(scale, scale.GetSize()), abi::ValueTable(offset),
                                        src.GetSize(), scratch))
FOOTHILL_WITH_SCRATCH((template <class T, bool kReuseSource = false,
                                 const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG>
                       ),
                      AscendQuant, (const LocalTensor<int8_t>& dst, const LocalTensor<T>& src),
                      (, const LocalTensor<T>& scale, const LocalTensor<T>& offset, uint32_t scaleCount,
                       uint32_t offsetCount, uint32_t count),
                      abi::QuantizeRows(dst, src, abi::RowOf(scale, scaleCount),
                                        abi::RowOf(offset, offsetCount), count, scratch))
FOOTHILL_WITH_SCRATCH((template <class T, bool kReuseSource = false,
                                 const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG>
                       ),
                      AscendQuant, (const LocalTensor<int8_t>& dst, const LocalTensor<T>& src),
                      (, const LocalTensor<T>& scale, const LocalTensor<T>& offset),
                      abi::QuantizeRows(dst, src, abi::RowOf(scale, scale.GetSize()),
                                        abi::RowOf(offset, offset.GetSize()), src.GetSize(), scratch))

// src * scale. Each row of dst starts a block. A scale of uint64_t is a parameter as that of Fixpipe.
FOOTHILL_WITH_SCRATCH(
    (template <class Dst, class Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>),
    AscendDequant,
    (const LocalTensor<Dst>& dst, const LocalTensor<int32_t>& src, const LocalTensor<Scale>& scale),
    (, DequantParams shape),
    abi::DequantizeRows<kMode, Scale>(dst, src, abi::RowOf(scale, shape.calCount), shape, scratch))
FOOTHILL_WITH_SCRATCH(
    (template <class Dst, class Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>),
    AscendDequant, (const LocalTensor<Dst>& dst, const LocalTensor<int32_t>& src, Scale scale),
    (, DequantParams shape),
    abi::DequantizeRows<kMode, Scale>(dst, src, abi::ValueTable(scale), shape, scratch))
FOOTHILL_WITH_SCRATCH(
    (template <class Dst, class Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>),
    AscendDequant,
    (const LocalTensor<Dst>& dst, const LocalTensor<int32_t>& src, const LocalTensor<Scale>& scale),
    (, uint32_t count),
    abi::DequantizeRows<kMode, Scale>(dst, src, abi::RowOf(scale, count), {1, src.GetSize(), count}, scratch))
FOOTHILL_WITH_SCRATCH(
    (template <class Dst, class Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>),
    AscendDequant,
    (const LocalTensor<Dst>& dst, const LocalTensor<int32_t>& src, const LocalTensor<Scale>& scale), (),
    abi::DequantizeRows<kMode, Scale>(dst, src, abi::RowOf(scale, scale.GetSize()),
                                      {1, src.GetSize(), scale.GetSize()}, scratch))

// (src + offset) * scale, on all of src.
FOOTHILL_WITH_SCRATCH((template <class Src, class Dst, bool kIsTransposed>), AscendAntiQuant,
                      (const LocalTensor<Dst>& dst, const LocalTensor<Src>& src,
                       const LocalTensor<Dst>& offset, const LocalTensor<Dst>& scale),
                      (, uint32_t k, const AntiQuantShapeInfo& shape = {}),
                      const abi::AntiQuantCall<Src, Dst, kIsTransposed> call(src, k);
                      call.Run(dst, src, call.Groups(offset, shape.offsetHeight, shape.offsetWidth),
                               call.Groups(scale, shape.scaleHeight, shape.scaleWidth), scratch))
FOOTHILL_WITH_SCRATCH((template <class Src, class Dst, bool kIsTransposed>), AscendAntiQuant,
                      (const LocalTensor<Dst>& dst, const LocalTensor<Src>& src,
                       ::foothill::abi::Exactly<Dst> offset, ::foothill::abi::Exactly<Dst> scale),
                      (, uint32_t k, const AntiQuantShapeInfo& /*shape*/ = {}),
                      abi::AntiQuantCall<Src, Dst, kIsTransposed>(src, k).Run(
                          dst, src, abi::ValueTable(offset), abi::ValueTable(scale), scratch))

}  // namespace AscendC
