#pragma once

#include <algorithm>
#include <cmath>

#include "compute/norm/normalize_kernels.h"
#include "compute/reduce/fold_kernels.h"

namespace foothill::compute {

// The loops for dense rows of one length and float dtype.
class DenseRows {
 public:
  struct Statistics {
    double mean;
    double variance;
  };

  DenseRows(DType dtype, int64_t length)
      : dtype_(dtype),
        folds_(ActiveFoldKernels()[WidenedDType(dtype)]),
        normalizing_(ActiveNormalizingLoops()[dtype]),
        length_(length) {}

  // The nearest value that the loops can subtract.
  double Rounded(double value) const { return dtype_ == DType::kFloat64 ? value : static_cast<float>(value); }

  double MeanSquare(const std::byte* x) const {
    return normalizing_.moments(x, length_, 0).squares / length_;
  }

  // One pass will do, unless the mean outweighs the spread, so that taking its square away would cancel.
  Statistics MeanAndVariance(const std::byte* x) const {
    const Statistics rough = Around(x, 0);
    const bool cancels = rough.mean * rough.mean > rough.variance || std::isinf(rough.variance);
    return cancels && std::isfinite(rough.mean) ? Around(x, Rounded(rough.mean)) : rough;
  }

  void Affine(std::byte* out, const std::byte* x, const RowAffine& affine) const {
    normalizing_.affine(out, x, length_, affine);
  }

  // These two are not for half types.
  double Largest(std::byte* x) const {
    return dtype_ == DType::kFloat32 ? LargestOf<float>(x) : LargestOf<double>(x);
  }
  double Exponentials(std::byte* out, const std::byte* x, double largest) const {
    return normalizing_.exponentials(out, x, length_, largest);
  }

 private:
  Statistics Around(const std::byte* x, double centre) const {
    const RowMoments moments = normalizing_.moments(x, length_, centre);
    const double excess = moments.sum / length_;
    return {centre + excess, std::max(moments.squares / length_ - excess * excess, 0.0)};
  }

  template <class T>
  T LargestOf(std::byte* x) const {
    T largest = -INFINITY;
    folds_[Fold::kMax].along({{x, 0, 0}, 1, length_, 0, &largest, nullptr});
    return largest;
  }

  DType dtype_;
  const FoldLoops& folds_;
  const NormalizingLoops& normalizing_;
  int64_t length_;
};

}  // namespace foothill::compute
