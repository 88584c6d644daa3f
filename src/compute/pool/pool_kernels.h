// What the files of this folder share with each other, and with their loops in windows_simd.cc.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/types/dtype.h"
#include "compute/core/per_isa.h"
#include "compute/core/plane.h"
#include "compute/pool/windows.h"
#include "compute/resample/images.h"

namespace foothill::compute {

// The positions of one window along one axis that lie inside the image.
struct PoolTaps {
  int64_t first;
  int64_t count;
};

struct WindowRange {
  int64_t begin;
  int64_t end;

  int64_t size() const { return end - begin; }
};

// The i in [0, count) for which start + i * step is in [0, extent).
WindowRange WindowsInside(int64_t start, int64_t step, int64_t count, int64_t extent);

std::vector<PoolTaps> SlidingTaps(const WindowAxis& axis, int64_t windows, int64_t extent);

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

// The windows of an image in which to look for maxima.
struct MaximaSearch {
  std::array<std::vector<PoolTaps>, 3> taps;
  ImageExtents steps;  // from one tap to the next, in elements of the image
  ImageExtents extents;
  // These windows of a row are whole and `stride` apart, which is 1 or 2. There may be none.
  WindowRange regular;
  int64_t stride;
};

// For the rows of windows in `rows`, which count through depth and height. The other pointers are to the
// starts of images.
using MaximaKernel = void (*)(const MaximaSearch& search, WindowRange rows, std::byte* values,
                              std::byte* positions, const std::byte* image);

struct PoolKernels {
  PerDType<PoolKernel> maximum;
  PerDType<PoolKernel> average;
  PerDType<MaximaKernel> maxima;
};

FOOTHILL_PER_ISA(PoolKernels, PoolKernels)

}  // namespace foothill::compute
