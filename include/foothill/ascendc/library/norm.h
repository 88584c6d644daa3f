// Normalisations of the rows of a matrix. The padding of dst is not written.
#pragma once

#include "call.h"

namespace AscendC {

// aLength rows that are rLengthWithPadding elements apart, of which rLength count.
struct LayerNormPara {
  uint32_t aLength = 0;
  uint32_t rLength = 0;
  uint32_t rLengthWithPadding = 0;
};
using NormalizePara = LayerNormPara;

struct LayerNormConfig {
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;  // no statistics are written
};
inline constexpr LayerNormConfig LNCFG_NORM = {};
inline constexpr LayerNormConfig LNCFG_NOBETA = {true};
inline constexpr LayerNormConfig LNCFG_NOGAMMA = {false, true};
inline constexpr LayerNormConfig LNCFG_NOOPT = {true, true};

struct NormalizeConfig {
  ReducePattern reducePattern = ReducePattern::AR;
  int32_t aLength = -1;
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;
};
inline constexpr NormalizeConfig NLCFG_NORM = {};
inline constexpr NormalizeConfig NLCFG_NOBETA = {ReducePattern::AR, -1, true};
inline constexpr NormalizeConfig NLCFG_NOGAMMA = {ReducePattern::AR, -1, false, true};
inline constexpr NormalizeConfig NLCFG_NOOPT = {ReducePattern::AR, -1, true, true};

}  // namespace AscendC

namespace foothill::abi {

// The tables of one call. Those that it does not have stay null in `operands`.
template <class T>
class NormCall {
  static_assert(kIsFloat<T>, "the normalisations take half or float");
  template <class U>
  using Tensor = AscendC::LocalTensor<U>;
  using Slot = const Table* NormOperands::*;

 public:
  NormCall(const Tensor<T>& dst, const Tensor<T>& src, const AscendC::LayerNormPara& shape) : shape_(shape) {
    Add(&NormOperands::dst, TableOf(dst, shape.aLength, shape.rLength, shape.rLengthWithPadding));
    Add(&NormOperands::src, TableOf(src, shape.aLength, shape.rLength, shape.rLengthWithPadding));
  }
  template <class Tiling, class = decltype(Tiling::hLength)>
  NormCall(const Tensor<T>& dst, const Tensor<T>& src, const Tiling& tiling)
      : NormCall(
            dst, src,
            AscendC::LayerNormPara{tiling.bLength * tiling.sLength, tiling.originalHLength, tiling.hLength}) {
  }
  NormCall(const NormCall&) = delete;
  NormCall& operator=(const NormCall&) = delete;

  template <class U>
  NormCall& Row(Slot slot, const Tensor<U>& tensor, bool is_left_out = false) {
    static_assert(kIsFloat<U>, "gamma and beta are half or float");
    return is_left_out ? *this : Add(slot, RowOf(tensor, shape_.rLength));
  }

  template <class U>
  NormCall& Column(Slot slot, const Tensor<U>& tensor, bool is_left_out = false) {
    return is_left_out ? *this : Add(slot, ColumnOf(tensor, shape_.aLength));
  }

  void Run(const char* name, bool centres, float epsilon, const Scratch& scratch) const {
    NormalizeRows(name, operands_, centres, epsilon, scratch);
  }

 private:
  NormCall& Add(Slot slot, const Table& table) {
    operands_.*slot = &(tables_[count_++] = table);
    return *this;
  }

  AscendC::LayerNormPara shape_;
  NormOperands operands_ = {};
  Table tables_[7];
  int count_ = 0;
};

}  // namespace foothill::abi

namespace AscendC {

// src * gamma / sqrt(the mean of src * src + epsilon)
FOOTHILL_WITH_SCRATCH((template <class T, bool kIsBasicBlock = false>), RmsNorm,
                      (const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma),
                      (, ::foothill::abi::Exactly<T> epsilon, const tiling::RmsNormTiling& tiling),
                      abi::NormCall<T>(dst, src, tiling)
                          .Row(&abi::NormOperands::gamma, gamma)
                          .Run("RmsNorm", false, epsilon, scratch))

// The variance is divided by the number of columns.
FOOTHILL_WITH_SCRATCH((template <class T, bool kReuseSource = false>), LayerNorm,
                      (const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,
                       const LocalTensor<T>& src, const LocalTensor<T>& gamma, const LocalTensor<T>& beta),
                      (, ::foothill::abi::Exactly<T> epsilon, const tiling::LayerNormTiling& tiling),
                      abi::NormCall<T>(dst, src, tiling)
                          .Row(&abi::NormOperands::gamma, gamma)
                          .Row(&abi::NormOperands::beta, beta)
                          .Column(&abi::NormOperands::mean, mean)
                          .Column(&abi::NormOperands::variance, variance)
                          .Run("LayerNorm", true, epsilon, scratch))

// This form gives 1 / sqrt(variance + epsilon).
FOOTHILL_WITH_SCRATCH(
    (template <class U, class T, bool kReuseSource = false, const LayerNormConfig& kConfig = LNCFG_NORM>),
    LayerNorm,
    (const LocalTensor<T>& dst, const LocalTensor<float>& mean, const LocalTensor<float>& rstd,
     const LocalTensor<T>& src, const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon),
    (, const LayerNormPara& shape, const tiling::LayerNormSeparateTiling& /*tiling*/),
    abi::NormCall<T>(dst, src, shape)
        .Row(&abi::NormOperands::gamma, gamma, kConfig.isNoGamma)
        .Row(&abi::NormOperands::beta, beta, kConfig.isNoBeta)
        .Column(&abi::NormOperands::mean, mean, kConfig.isOnlyOutput)
        .Column(&abi::NormOperands::rstd, rstd, kConfig.isOnlyOutput)
        .Run("LayerNorm", true, epsilon, scratch))

// The same from a mean and a variance that are given.
FOOTHILL_WITH_SCRATCH(
    (template <class U, class T, bool kReuseSource = false, const NormalizeConfig& kConfig = NLCFG_NORM>),
    Normalize,
    (const LocalTensor<T>& dst, const LocalTensor<float>& rstd, const LocalTensor<float>& mean,
     const LocalTensor<float>& variance, const LocalTensor<T>& src, const LocalTensor<U>& gamma,
     const LocalTensor<U>& beta),
    (, float epsilon, const NormalizePara& shape),
    abi::NormCall<T>(dst, src, shape)
        .Row(&abi::NormOperands::gamma, gamma, kConfig.isNoGamma)
        .Row(&abi::NormOperands::beta, beta, kConfig.isNoBeta)
        .Column(&abi::NormOperands::given_mean, mean)
        .Column(&abi::NormOperands::given_variance, variance)
        .Column(&abi::NormOperands::rstd, rstd, kConfig.isOnlyOutput)
        .Run("Normalize", true, epsilon, scratch))

}  // namespace AscendC
