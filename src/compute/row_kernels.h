// The inner loops of reductions and normalisations. Elements may have any alignment, and `out` may be `x`.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/dtype.h"
#include "compute/per_isa.h"
#include "compute/plane.h"

namespace foothill::compute {

// How the elements x of a row become one state. Some folds have an operand c for each row.
enum class Fold : uint8_t {
  kSum,
  kProduct,
  kMax,  // every maximum and minimum keeps a NaN
  kMin,
  kNonzeroCount,
  kFirstMatch,  // the lowest position at which x is c or NaN
  // The rest are for floats only.
  kWideSum,  // slower than kSum, which adds a few float32 at a time as float32
  kSumWithoutNaN,
  kMagnitudeSum,
  kMagnitudeMax,
  kMagnitudeMin,
  kSquareSum,  // of x - c
  kPowerSum,   // of |x|^c
  kExpSum,     // of e^(x - c)
  kCount,
};

struct FoldTile {
  Plane elements;    // dense rows
  int64_t results;   // how many states
  int64_t depth;     // how many elements go into each
  int64_t position;  // of the first of them
  void* states;
  const void* operands;  // of the states' dtype; null means 0
};

struct FoldKernel {
  DType state;  // float32 only for the extremes of float32
  Fold merge;   // the fold that combines states
  void (*start)(void* states, int64_t count);
  void (*along)(const FoldTile& tile);   // each row of the tile goes into one state
  void (*across)(const FoldTile& tile);  // each column does
};

// out = ((x - shift) * scale + offset) * weights + biases, where a null array is left out.
struct RowAffine {
  double shift = 0;
  double scale = 1;
  double offset = -0.0;  // adding +0 would lose the sign of a zero
  const std::byte* weights = nullptr;
  const std::byte* biases = nullptr;
};

struct RowMoments {
  double sum;
  double squares;
};

// For a float dtype, which the weights and biases have too. Half types are computed in float32.
struct NormalizingLoops {
  RowMoments (*moments)(const std::byte* x, int64_t count, double centre);  // of x - centre
  void (*affine)(std::byte* out, const std::byte* x, int64_t count, const RowAffine& affine);
};

// For float32, float64 or int64.
struct RowLoops {
  std::array<FoldKernel, static_cast<size_t>(Fold::kCount)> folds;
  // out = e^(x - largest), for floats. Returns the sum.
  double (*exponentials)(std::byte* out, const std::byte* x, int64_t count, double largest);

  const FoldKernel& operator[](Fold fold) const { return folds[static_cast<size_t>(fold)]; }
};

struct RowKernels {
  RowLoops float32;
  RowLoops float64;
  RowLoops int64;
  PerDType<NormalizingLoops> normalizing;

  const RowLoops& operator[](DType dtype) const {
    return dtype == DType::kFloat32 ? float32 : dtype == DType::kFloat64 ? float64 : int64;
  }
};

FOOTHILL_PER_ISA(RowKernels, RowKernels)

}  // namespace foothill::compute
