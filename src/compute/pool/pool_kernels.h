// What windows.cc shares with its loops in windows_simd.cc.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/types/dtype.h"
#include "compute/core/per_isa.h"
#include "compute/core/plane.h"
#include "compute/pool/windows.h"

namespace foothill::compute {

// The positions of one window along one axis that lie inside the image.
struct PoolTaps {
  int64_t first;
  int64_t count;
};

// Some rows of windows over an image. Elements are float or double, and rows are dense.
struct PoolBand {
  SlidingWindow window;
  std::span<const PoolTaps> rows;
  std::span<const PoolTaps> cols;
  int64_t whole_begin;  // the range of `cols` that padding does not cut
  int64_t whole_end;
  int64_t first_row;  // of the image, at which the input plane starts
  int64_t width;
  // For averages, an element for each of `rows` and `cols`. Their product divides a sum.
  const std::byte* row_divisors;
  const std::byte* col_divisors;
  std::byte* scratch;  // rows x width elements, and one more
};

using PoolKernel = void (*)(const PoolBand& band, Plane out, Plane in);

struct PoolKernels {
  PerDType<PoolKernel> maximum;
  PerDType<PoolKernel> average;
};

FOOTHILL_PER_ISA(PoolKernels, PoolKernels)

}  // namespace foothill::compute
