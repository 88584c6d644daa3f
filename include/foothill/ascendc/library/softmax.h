// The SoftMax family, over the rows of a matrix. A statistic takes one block for each row, with its value
// repeated through the block. dst may be src, and a statistic may be the one that it updates.
#pragma once

#include "call.h"

namespace AscendC {

// The padded extents, and then those that count. Without it they come from the ShapeInfo of src, or else from
// the tiling. The padding of dst is not written.
struct SoftMaxShapeInfo {
  uint32_t srcM = 0;
  uint32_t srcK = 0;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
};

// With the second, a statistic has one element for each row.
enum class SoftmaxMode : uint8_t { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
  constexpr SoftmaxConfig(bool checksTiling, uint32_t rows = 0, uint32_t cols = 0,
                          SoftmaxMode layout = SoftmaxMode::SOFTMAX_NORMAL)
      : isCheckTiling(checksTiling), oriSrcM(rows), oriSrcK(cols), mode(layout) {}

  bool isCheckTiling;
  uint32_t oriSrcM;  // if not 0, they hold over those of the shape
  uint32_t oriSrcK;
  SoftmaxMode mode;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {true};

}  // namespace AscendC

namespace foothill::abi {

template <class T, bool kIsNz = false>
class SoftMaxCall {
  static_assert(kIsFloat<T>, "the SoftMax family takes half or float");
  static_assert(!kIsNz, "the SoftMax family does not take the NZ format here");
  template <class U>
  using Tensor = AscendC::LocalTensor<U>;

 public:
  template <class Tiling>
  SoftMaxCall(const char* name, const Tensor<T>& src, const Tiling& tiling, AscendC::SoftMaxShapeInfo shape,
              const Scratch& scratch, const AscendC::SoftmaxConfig& config = AscendC::SOFTMAX_DEFAULT_CFG)
      : name_(name),
        scratch_(scratch),
        repeats_statistics_(config.mode == AscendC::SoftmaxMode::SOFTMAX_NORMAL) {
    if (shape.srcK == 0) shape = ShapeOf(src.GetShapeInfo(), tiling.srcM, tiling.srcK);
    src_ = TableOf(src,
                   config.oriSrcM != 0  ? config.oriSrcM
                   : shape.oriSrcM != 0 ? shape.oriSrcM
                                        : shape.srcM,
                   config.oriSrcK != 0  ? config.oriSrcK
                   : shape.oriSrcK != 0 ? shape.oriSrcK
                                        : shape.srcK,
                   shape.srcK);
  }

  void Run(const Tensor<T>& dst) const {
    const Table out = Rows(dst);
    SoftMaxRows(name_, SoftMaxForm::kPlain, {&out, &src_}, scratch_);
  }

  template <class S>
  void Run(SoftMaxForm form, const Tensor<T>& dst, const Tensor<S>& sum, const Tensor<S>& max) const {
    const Table tables[] = {Rows(dst), Statistic(sum), Statistic(max)};
    SoftMaxRows(name_, form,
                form == SoftMaxForm::kGivenStatistics
                    ? SoftMaxOperands{&tables[0], &src_, nullptr, nullptr, &tables[1], &tables[2]}
                    : SoftMaxOperands{&tables[0], &src_, &tables[1], &tables[2]},
                scratch_);
  }

  template <class S>
  void Run(SoftMaxForm form, const Tensor<T>& dst, const Tensor<S>& sum, const Tensor<S>& max, bool updates,
           const Tensor<S>& old_sum, const Tensor<S>& old_max, const Tensor<T>& old_share) const {
    if (!updates) return Run(form, dst, sum, max);
    const Table tables[] = {Rows(dst),          Statistic(sum),     Statistic(max),
                            Statistic(old_sum), Statistic(old_max), Statistic(old_share)};
    SoftMaxRows(name_, form, {&tables[0], &src_, &tables[1], &tables[2], &tables[3], &tables[4], &tables[5]},
                scratch_);
  }

  void RunGradient(const Tensor<T>& dst, const Tensor<T>& gradient, bool gives_sums) const {
    SoftMaxGradient(name_, gives_sums ? Statistic(dst) : Rows(dst), Rows(gradient), src_, gives_sums,
                    scratch_);
  }

 private:
  static AscendC::SoftMaxShapeInfo ShapeOf(const AscendC::ShapeInfo& info, uint32_t rows, uint32_t cols) {
    if (info.shapeDim == 0 || info.originalShapeDim == 0) return {rows, cols};
    uint32_t original_rows = 1;
    for (int axis = 0; axis + 1 < info.originalShapeDim; ++axis) original_rows *= info.originalShape[axis];
    return {original_rows, info.shape[info.shapeDim - 1], original_rows,
            info.originalShape[info.originalShapeDim - 1]};
  }

  Table Rows(const Tensor<T>& tensor) const { return TableOf(tensor, src_.rows, src_.cols, src_.pitch); }

  template <class S>
  Table Statistic(const Tensor<S>& tensor) const {
    static_assert(kIsOneOf<S, T, float>, "a statistic is float, or has the type of src");
    const uint32_t cols = repeats_statistics_ ? 32 / sizeof(S) : 1;
    return TableOf(tensor, src_.rows, cols, cols);
  }

  const char* name_;
  Scratch scratch_;
  bool repeats_statistics_;
  Table src_;
};

}  // namespace foothill::abi

namespace AscendC {

// dst = exp(src - max) / sum
FOOTHILL_WITH_SCRATCH(
    (template <class T, bool kReuseSource = false, bool kIsBasicBlock = false, bool kIsNz = false,
               const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG, class Statistic = T>
     ),
    SoftMax,
    (const LocalTensor<T>& dst, const LocalTensor<Statistic>& sum, const LocalTensor<Statistic>& max,
     const LocalTensor<T>& src),
    (, const tiling::SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}),
    abi::SoftMaxCall<T, kIsNz>("SoftMax", src, tiling, shape, scratch, kConfig)
        .Run(abi::SoftMaxForm::kPlain, dst, sum, max))
FOOTHILL_WITH_SCRATCH((template <class T, bool kReuseSource = false, bool kIsBasicBlock = false,
                                 const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
                       ),
                      SoftMax, (const LocalTensor<T>& dst, const LocalTensor<T>& src),
                      (, const tiling::SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}),
                      abi::SoftMaxCall<T>("SoftMax", src, tiling, shape, scratch, kConfig).Run(dst))

// The same, with statistics that are given.
FOOTHILL_WITH_SCRATCH(
    (template <class T, bool kReuseSource = false, bool kIsBasicBlock = false, bool kIsNz = false,
               const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG, class Statistic = T>
     ),
    SimpleSoftMax,
    (const LocalTensor<T>& dst, const LocalTensor<Statistic>& inSum, const LocalTensor<Statistic>& inMax,
     const LocalTensor<T>& src),
    (, const tiling::SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}),
    abi::SoftMaxCall<T, kIsNz>("SimpleSoftMax", src, tiling, shape, scratch, kConfig)
        .Run(abi::SoftMaxForm::kGivenStatistics, dst, inSum, inMax))

// The logarithm to base 10 of SoftMax.
FOOTHILL_WITH_SCRATCH((template <class T, bool kReuseSource = false, bool kIsNz = false>), LogSoftMax,
                      (const LocalTensor<T>& dst, const LocalTensor<T>& sum, const LocalTensor<T>& max,
                       const LocalTensor<T>& src),
                      (, const tiling::LogSoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}),
                      abi::SoftMaxCall<T, kIsNz>("LogSoftMax", src, tiling, shape, scratch)
                          .Run(abi::SoftMaxForm::kLogarithm, dst, sum, max))

// dst = exp(src - max), not divided. With kIsUpdate, max also covers inMax; expMax = exp(inMax - max); and
// sum = expMax * inSum + the sum of dst.
FOOTHILL_WITH_SCRATCH(
    (template <class T, bool kIsUpdate = false, bool kReuseSource = false, bool kIsBasicBlock = false,
               bool kIsNz = false, const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG, class Statistic = T>
     ),
    SoftmaxFlashV2,
    (const LocalTensor<T>& dst, const LocalTensor<Statistic>& sum, const LocalTensor<Statistic>& max,
     const LocalTensor<T>& src, const LocalTensor<T>& expMax, const LocalTensor<Statistic>& inSum,
     const LocalTensor<Statistic>& inMax),
    (, const tiling::SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}),
    abi::SoftMaxCall<T, kIsNz>("SoftmaxFlashV2", src, tiling, shape, scratch, kConfig)
        .Run(abi::SoftMaxForm::kFlashUndivided, dst, sum, max, kIsUpdate, inSum, inMax, expMax))

// The same, but dst is divided by the new sum, and expMax is the share that the earlier columns have in it.
FOOTHILL_WITH_SCRATCH((template <class T, bool kIsBasicBlock = false, class Statistic = T>), SoftmaxFlash,
                      (const LocalTensor<T>& dst, const LocalTensor<Statistic>& sum,
                       const LocalTensor<Statistic>& max, const LocalTensor<T>& src,
                       const LocalTensor<T>& expMax, const LocalTensor<Statistic>& inSum,
                       const LocalTensor<Statistic>& inMax),
                      (, const tiling::SoftMaxTiling& tiling, bool isUpdate = false,
                       const SoftMaxShapeInfo& shape = {}),
                      abi::SoftMaxCall<T>("SoftmaxFlash", src, tiling, shape, scratch)
                          .Run(abi::SoftMaxForm::kFlash, dst, sum, max, isUpdate, inSum, inMax, expMax))

// With s the sum of a row of grad * src: (grad - s) * src, or with isFront the statistic s.
FOOTHILL_WITH_SCRATCH(
    (template <class T, bool kReuseSource = false, bool kIsNz = false>), SoftmaxGrad,
    (const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src),
    (, const tiling::SoftMaxTiling& tiling, bool isFront = false, const SoftMaxShapeInfo& shape = {}),
    abi::SoftMaxCall<T, kIsNz>("SoftmaxGrad", src, tiling, shape, scratch).RunGradient(dst, grad, isFront))
FOOTHILL_WITH_SCRATCH(
    (template <class T, bool kIsBasicBlock = false, bool kIsNz = false>), SoftmaxGradFront,
    (const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src),
    (, const tiling::SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}),
    abi::SoftMaxCall<T, kIsNz>("SoftmaxGradFront", src, tiling, shape, scratch).RunGradient(dst, grad, true))

// The kernel's form of the host's function.
constexpr tiling::SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape,
                                                         uint32_t /*elementSize*/, uint32_t statisticSize,
                                                         uint32_t /*scratchSize*/, bool /*isUpdate*/ = false,
                                                         bool /*isBasicBlock*/ = false, bool /*isNz*/ = false,
                                                         bool hasNarrowStatistics = false) {
  return ::foothill::abi::SoftMaxTilingOf<tiling::SoftMaxTiling>(
      shape.srcM, shape.srcK, hasNarrowStatistics || statisticSize == 0 ? 1 : 32 / statisticSize);
}

}  // namespace AscendC
