// The tiling classes of the kernel library, and the tiling functions of its vector part. More scratch than
// the least gains nothing here, so the two sizes are equal. Neither is 0, so a kernel can hand them to
// InitBuffer.
#pragma once

#include "../foothill/ascendc/library_tiling.h"
#include "../foothill/ascendc/numbers.h"
#include "../graph/tensor.h"
#include "../register/tilingdata_base.h"
#include "platform/platform_ascendc.h"

namespace optiling {

#define FOOTHILL_CLASS(Name, FIELDS, FIELD) BEGIN_TILING_DATA_DEF(Name) FIELDS(FIELD) END_TILING_DATA_DEF
#define FOOTHILL_SIGNED(name) TILING_DATA_FIELD_DEF(int32_t, name)
#define FOOTHILL_UNSIGNED(name) TILING_DATA_FIELD_DEF(uint32_t, name)
#define FOOTHILL_FLOAT(name) TILING_DATA_FIELD_DEF(float, name)
FOOTHILL_LIBRARY_TILINGS(FOOTHILL_CLASS, FOOTHILL_SIGNED, FOOTHILL_UNSIGNED)
#undef FOOTHILL_FLOAT
#undef FOOTHILL_UNSIGNED
#undef FOOTHILL_SIGNED
#undef FOOTHILL_CLASS

}  // namespace optiling

namespace foothill::abi {

// Where a tiling function puts its result: the host's class or the kernel's struct, which have one layout.
template <class Class, class Struct>
class TilingTarget {
  static_assert(sizeof(Class) == sizeof(Struct) && std::is_trivially_copyable_v<Class>);

 public:
  TilingTarget(Class& tiling) : target_(&tiling) {}
  TilingTarget(Struct& tiling) : target_(&tiling) {}

  void Set(const Struct& made) const { std::memcpy(target_, &made, sizeof(made)); }

 private:
  void* target_;
};

// A shape as a matrix whose rows are its last axis.
struct HostMatrix {
  explicit HostMatrix(const ge::Shape& shape) {
    for (const int64_t extent : shape.GetDims()) rows *= std::exchange(cols, static_cast<uint32_t>(extent));
  }

  uint32_t Scratch() const { return ScratchForRows(std::max(cols, 1U)); }

  uint32_t rows = 1;
  uint32_t cols = 1;
};

inline constexpr uint32_t kScratchOfAnyRun = ScratchForElements(UINT32_MAX);

}  // namespace foothill::abi

#define FOOTHILL_TILING(Name) ::foothill::abi::TilingTarget<optiling::Name, ::AscendC::tiling::Name>

namespace AscendC {

// A record of 8 bytes for each score.
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, uint32_t count,
                               uint32_t /*elementSize*/) {
  return 8 * ((count + 31) / 32 * 32);
}

inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, uint32_t /*count*/,
                                 uint32_t /*elementSize*/) {
  return 0;
}

inline void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                                  const ge::Shape& /*srcShape*/, uint32_t /*elementSize*/, uint32_t& largest,
                                  uint32_t& least) {
  largest = least = 32;
}

// The shape is that of a matrix.
inline void UnPadTilingFunc(const ge::Shape& srcShape, uint32_t /*scratchSize*/, uint32_t /*elementSize*/,
                            FOOTHILL_TILING(UnPadTiling) tiling) {
  tiling.Set({static_cast<int32_t>(srcShape.GetDim(0)), static_cast<int32_t>(srcShape.GetDim(1))});
}

inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, int32_t inner,
                                 int32_t /*outter*/, bool /*reusesSource*/, bool /*hasIndices*/,
                                 TopKMode /*mode*/, bool /*isLargest*/, uint32_t /*elementSize*/,
                                 uint32_t& largest, uint32_t& least) {
  largest = least = 16 * static_cast<uint32_t>(inner);
  return inner > 0 && inner % 32 == 0;
}

inline bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& /*platform*/, int32_t inner,
                           int32_t outter, int32_t k, uint32_t elementSize, bool /*hasIndices*/,
                           TopKMode /*mode*/, bool /*isLargest*/, FOOTHILL_TILING(TopkTiling) tiling) {
  if (inner % 32 != 0 || outter < 1 || k < 1 || k > inner || (elementSize != 2 && elementSize != 4))
    return false;
  tiling.Set({16 * inner / static_cast<int32_t>(elementSize), inner * outter});
  return true;
}

// Element-wise functions.
#define FOOTHILL_ELEMENTWISE_SCRATCH(Name)                                                          \
  inline bool Get##Name##MaxMinTmpSize(const ge::Shape& /*shape*/, uint32_t /*elementSize*/,        \
                                       bool /*reusesSource*/, uint32_t& largest, uint32_t& least) { \
    largest = least = ::foothill::abi::kScratchOfAnyRun;                                            \
    return true;                                                                                    \
  }
FOOTHILL_ELEMENTWISE_SCRATCH(Acos)
FOOTHILL_ELEMENTWISE_SCRATCH(Acosh)
FOOTHILL_ELEMENTWISE_SCRATCH(Asin)
FOOTHILL_ELEMENTWISE_SCRATCH(Asinh)
FOOTHILL_ELEMENTWISE_SCRATCH(Atan)
FOOTHILL_ELEMENTWISE_SCRATCH(Atanh)
FOOTHILL_ELEMENTWISE_SCRATCH(Ceil)
FOOTHILL_ELEMENTWISE_SCRATCH(Clamp)
FOOTHILL_ELEMENTWISE_SCRATCH(Cos)
FOOTHILL_ELEMENTWISE_SCRATCH(Cosh)
FOOTHILL_ELEMENTWISE_SCRATCH(Erf)
FOOTHILL_ELEMENTWISE_SCRATCH(Erfc)
FOOTHILL_ELEMENTWISE_SCRATCH(Exp)
FOOTHILL_ELEMENTWISE_SCRATCH(Floor)
FOOTHILL_ELEMENTWISE_SCRATCH(Fmod)
FOOTHILL_ELEMENTWISE_SCRATCH(Frac)
FOOTHILL_ELEMENTWISE_SCRATCH(GeGLU)
FOOTHILL_ELEMENTWISE_SCRATCH(Log)
FOOTHILL_ELEMENTWISE_SCRATCH(Log10)
FOOTHILL_ELEMENTWISE_SCRATCH(Log2)
FOOTHILL_ELEMENTWISE_SCRATCH(ReGlu)
FOOTHILL_ELEMENTWISE_SCRATCH(Round)
FOOTHILL_ELEMENTWISE_SCRATCH(Sigmoid)
FOOTHILL_ELEMENTWISE_SCRATCH(Sign)
FOOTHILL_ELEMENTWISE_SCRATCH(Sin)
FOOTHILL_ELEMENTWISE_SCRATCH(Sinh)
FOOTHILL_ELEMENTWISE_SCRATCH(Tan)
FOOTHILL_ELEMENTWISE_SCRATCH(Tanh)
FOOTHILL_ELEMENTWISE_SCRATCH(Trunc)
FOOTHILL_ELEMENTWISE_SCRATCH(Xor)
#undef FOOTHILL_ELEMENTWISE_SCRATCH

#define FOOTHILL_SCRATCH_OF(function, ...)                                \
  inline void function(__VA_ARGS__, uint32_t& largest, uint32_t& least) { \
    largest = least = ::foothill::abi::kScratchOfAnyRun;                  \
  }
FOOTHILL_SCRATCH_OF(GetGeluMaxMinTmpSize, const ge::Shape&, uint32_t)
FOOTHILL_SCRATCH_OF(GetSiluTmpSize, const ge::Shape&, uint32_t, bool)
FOOTHILL_SCRATCH_OF(GetSwishTmpSize, const ge::Shape&, uint32_t, bool)
FOOTHILL_SCRATCH_OF(GetPowerMaxMinTmpSize, const ge::Shape&, const ge::Shape&, bool, uint32_t, bool)
FOOTHILL_SCRATCH_OF(GetAscendQuantMaxMinTmpSize, const ge::Shape&, uint32_t)
FOOTHILL_SCRATCH_OF(GetAscendDequantMaxMinTmpSize, const ge::Shape&, uint32_t)
FOOTHILL_SCRATCH_OF(GetAscendAntiQuantMaxMinTmpSize, const ge::Shape&, const ge::Shape&, bool, ge::DataType,
                    ge::DataType)
FOOTHILL_SCRATCH_OF(GetSelectWithBytesMaskMaxMinTmpSize, const ge::Shape&, const ge::Shape&, uint32_t,
                    const ge::Shape&, uint32_t, bool)
FOOTHILL_SCRATCH_OF(GetBroadCastMaxMinTmpSize, const platform_ascendc::PlatformAscendC&, const ge::Shape&,
                    const ge::Shape&, uint32_t, bool)
FOOTHILL_SCRATCH_OF(GetPadMaxMinTmpSize, const ge::Shape&, uint32_t)
FOOTHILL_SCRATCH_OF(GetCumSumMaxMinTmpSize, const ge::Shape&, uint32_t, bool, bool)
FOOTHILL_SCRATCH_OF(GetSumMaxMinTmpSize, uint32_t, uint32_t, bool)
FOOTHILL_SCRATCH_OF(GetMeanMaxMinTmpSize, uint32_t, uint32_t, uint32_t, bool)
FOOTHILL_SCRATCH_OF(GetReduceSumMaxMinTmpSize, const ge::Shape&, ge::DataType, ReducePattern, bool, bool)
FOOTHILL_SCRATCH_OF(GetReduceMaxMaxMinTmpSize, const ge::Shape&, ge::DataType, ReducePattern, bool, bool)
FOOTHILL_SCRATCH_OF(GetReduceMinMaxMinTmpSize, const ge::Shape&, ge::DataType, ReducePattern, bool, bool)
FOOTHILL_SCRATCH_OF(GetReduceMeanMaxMinTmpSize, const ge::Shape&, ge::DataType, ReducePattern, bool, bool)
FOOTHILL_SCRATCH_OF(GetReduceProdMaxMinTmpSize, const ge::Shape&, ge::DataType, ReducePattern, bool, bool)
FOOTHILL_SCRATCH_OF(GetReduceAnyMaxMinTmpSize, const ge::Shape&, ge::DataType, ReducePattern, bool, bool)
FOOTHILL_SCRATCH_OF(GetReduceAllMaxMinTmpSize, const ge::Shape&, ge::DataType, ReducePattern, bool, bool)
#undef FOOTHILL_SCRATCH_OF

inline void GetSwiGLUMaxMinTmpSize(const ge::Shape& /*shape*/, uint32_t /*elementSize*/, uint32_t& largest,
                                   uint32_t& least, bool /*reusesSource*/ = false) {
  largest = least = ::foothill::abi::kScratchOfAnyRun;
}

// Pairs of functions that return the size. `scratch` sees the shape of src.
#define FOOTHILL_SCRATCH_PAIR(Name, scratch, ...)                                               \
  inline uint32_t Get##Name##MinTmpSize([[maybe_unused]] const ge::Shape& shape, __VA_ARGS__) { \
    return scratch;                                                                             \
  }                                                                                             \
  inline uint32_t Get##Name##MaxTmpSize([[maybe_unused]] const ge::Shape& shape, __VA_ARGS__) { \
    return scratch;                                                                             \
  }
FOOTHILL_SCRATCH_PAIR(Gelu, ::foothill::abi::kScratchOfAnyRun, uint32_t)
FOOTHILL_SCRATCH_PAIR(SelectWithBytesMask, ::foothill::abi::kScratchOfAnyRun, const ge::Shape&, uint32_t,
                      const ge::Shape&, uint32_t, bool)
FOOTHILL_SCRATCH_PAIR(SoftMax, ::foothill::abi::HostMatrix(shape).Scratch(), uint32_t, bool)
FOOTHILL_SCRATCH_PAIR(LogSoftMax, ::foothill::abi::HostMatrix(shape).Scratch(), uint32_t, bool)
FOOTHILL_SCRATCH_PAIR(SoftMaxFlash, ::foothill::abi::HostMatrix(shape).Scratch(), uint32_t, bool, bool)
FOOTHILL_SCRATCH_PAIR(SoftMaxGrad, ::foothill::abi::HostMatrix(shape).Scratch(), uint32_t, bool, bool)
FOOTHILL_SCRATCH_PAIR(SoftMaxFlashV2, ::foothill::abi::HostMatrix(shape).Scratch(), uint32_t, uint32_t, bool,
                      bool = false, bool = false)
#undef FOOTHILL_SCRATCH_PAIR

inline void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t /*elementSize*/, uint32_t statisticSize,
                                     uint32_t /*scratchSize*/, FOOTHILL_TILING(SoftMaxTiling) tiling,
                                     bool /*isUpdate*/, bool /*isBasicBlock*/ = false,
                                     bool hasNarrowStatistics = false) {
  const ::foothill::abi::HostMatrix matrix(shape);
  tiling.Set(::foothill::abi::SoftMaxTilingOf<tiling::SoftMaxTiling>(
      matrix.rows, matrix.cols, hasNarrowStatistics || statisticSize == 0 ? 1 : 32 / statisticSize));
}

inline void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t elementSize, uint32_t scratchSize,
                              FOOTHILL_TILING(SoftMaxTiling) tiling) {
  SoftMaxFlashV2TilingFunc(shape, elementSize, elementSize, scratchSize, tiling, false);
}

inline void SoftMaxFlashTilingFunc(const ge::Shape& shape, uint32_t elementSize, uint32_t scratchSize,
                                   FOOTHILL_TILING(SoftMaxTiling) tiling, bool /*isUpdate*/ = false) {
  SoftMaxTilingFunc(shape, elementSize, scratchSize, tiling);
}

inline void SoftMaxGradTilingFunc(const ge::Shape& shape, uint32_t elementSize, uint32_t scratchSize,
                                  FOOTHILL_TILING(SoftMaxTiling) tiling, bool /*isFront*/ = false) {
  SoftMaxTilingFunc(shape, elementSize, scratchSize, tiling);
}

inline void LogSoftMaxTilingFunc(const ge::Shape& shape, uint32_t elementSize, uint32_t /*scratchSize*/,
                                 FOOTHILL_TILING(LogSoftMaxTiling) tiling) {
  const ::foothill::abi::HostMatrix matrix(shape);
  tiling.Set(::foothill::abi::SoftMaxTilingOf<tiling::LogSoftMaxTiling>(matrix.rows, matrix.cols,
                                                                        32 / std::max(elementSize, 1U)));
}

// Whole groups of 8 rows, which are whole repeats of float and shorter than 2048.
inline bool IsBasicBlockInSoftMax(const tiling::SoftMaxTiling& tiling, uint32_t /*elementSize*/ = 2) {
  return tiling.splitM % 8 == 0 && tiling.splitK % 64 == 0 && tiling.splitK < 2048;
}
inline bool IsBasicBlockInSoftMax(const optiling::SoftMaxTiling& tiling, uint32_t elementSize = 2) {
  tiling::SoftMaxTiling plain;
  tiling.SaveToBuffer(&plain, sizeof(plain));
  return IsBasicBlockInSoftMax(plain, elementSize);
}

inline bool GetRmsNormMaxMinTmpSize(const ge::Shape& shape, uint32_t /*elementSize*/, uint32_t& largest,
                                    uint32_t& least, bool /*isBasicBlock*/ = false) {
  largest = least = ::foothill::abi::HostMatrix(shape).Scratch();
  return true;
}

// The first shape has the padded rows. False if the scratch is too small.
inline bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& originalShape, uint32_t scratchSize,
                                 uint32_t /*elementSize*/, FOOTHILL_TILING(RmsNormTiling) tiling,
                                 bool /*isBasicBlock*/ = false) {
  const ::foothill::abi::HostMatrix padded(shape);
  const ::foothill::abi::HostMatrix original(originalShape);
  const auto batches = static_cast<uint32_t>(shape.GetDimNum() > 2 ? shape.GetDim(0) : 1);
  if (batches == 0 || original.cols > padded.cols || scratchSize < original.Scratch()) return false;
  // All rows in one step.
  const uint32_t size = padded.rows * padded.cols;
  tiling.Set({batches, padded.rows / batches, padded.cols, original.cols,
              1.0F / static_cast<float>(original.cols), size, padded.rows, (padded.rows + 7) / 8 * 8, 1, size,
              0, 0});
  return true;
}

// The shape is [B, S, H], or [B, S, the padded H, H].
inline void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t /*elementSize*/, bool /*reusesSource*/,
                                      uint32_t& largest, uint32_t& least) {
  largest = least = ::foothill::abi::HostMatrix(shape).Scratch();
}

inline void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t /*scratchSize*/, uint32_t elementSize,
                                     bool /*reusesSource*/, FOOTHILL_TILING(LayerNormTiling) tiling) {
  const ::foothill::abi::HostMatrix matrix(shape);
  const auto extent = [&](size_t axis) { return static_cast<uint32_t>(shape.GetDim(axis)); };
  const uint32_t block = elementSize == 2 ? 16 : 8;
  const uint32_t padded = ((shape.GetDimNum() > 3 ? extent(2) : matrix.cols) + block - 1) / block * block;
  tiling.Set(shape.GetDimNum() >= 3 ? tiling::LayerNormTiling{extent(0), extent(1), padded, matrix.cols}
                                    : tiling::LayerNormTiling{1, matrix.rows, padded, matrix.cols});
}

// Its name in CANN 8.0.
inline void GetLayerNormNDTillingInfo(const ge::Shape& shape, uint32_t scratchSize, uint32_t elementSize,
                                      bool reusesSource, FOOTHILL_TILING(LayerNormTiling) tiling) {
  GetLayerNormNDTilingInfo(shape, scratchSize, elementSize, reusesSource, tiling);
}

// These three are for the shape [A, R].
inline void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t /*elementSize*/, bool /*reusesSource*/,
                                      bool /*givesRstd*/, bool /*isOnlyOutput*/, uint32_t& largest,
                                      uint32_t& least) {
  largest = least = ::foothill::abi::HostMatrix(shape).Scratch();
}

inline void GetNormalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t /*gammaSize*/,
                                      uint32_t /*elementSize*/, bool /*reusesSource*/, bool /*givesRstd*/,
                                      bool /*isOnlyOutput*/, uint32_t& largest, uint32_t& least) {
  largest = least = ::foothill::abi::HostMatrix(shape).Scratch();
}

inline void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t /*scratchSize*/,
                                     uint32_t /*elementSize*/, bool /*reusesSource*/, bool /*givesRstd*/,
                                     FOOTHILL_TILING(LayerNormSeparateTiling) tiling) {
  const ::foothill::abi::HostMatrix matrix(shape);
  tiling.Set({matrix.rows, matrix.cols});
}

// The second shape is the part of the first that counts.
inline void PadTilingFunc(const ge::Shape& shape, const ge::Shape& originalShape, uint32_t /*scratchSize*/,
                          uint32_t /*elementSize*/, FOOTHILL_TILING(PadTiling) tiling) {
  const ::foothill::abi::HostMatrix matrix(shape);
  tiling.Set({matrix.rows, matrix.cols, ::foothill::abi::HostMatrix(originalShape).cols});
}

}  // namespace AscendC
