// The inner loops of reductions. Elements may have any alignment.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/types/dtype.h"
#include "compute/core/per_isa.h"
#include "compute/core/plane.h"

namespace foothill::compute {

// How the elements x of a row become one state. Some folds have an operand c for each row.
enum class Fold : uint8_t {
  kSum,
  kProduct,
  kMax,  // every maximum and minimum keeps a NaN
  kMin,
  kNonzeroCount,
  kFirstMatch,  // the lowest position at which x is NaN or c, which is a value of its dtype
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

struct FoldLoops {
  std::array<FoldKernel, static_cast<size_t>(Fold::kCount)> folds;

  const FoldKernel& operator[](Fold fold) const { return folds[static_cast<size_t>(fold)]; }
};

struct FoldKernels {
  FoldLoops float32;
  FoldLoops float64;
  FoldLoops int64;

  const FoldLoops& operator[](DType dtype) const {
    return dtype == DType::kFloat32 ? float32 : dtype == DType::kFloat64 ? float64 : int64;
  }
};

FOOTHILL_PER_ISA(FoldKernels, FoldKernels)

}  // namespace foothill::compute
