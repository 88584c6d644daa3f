// Winograd's transforms, with a channel or a filter in each lane.
#include "compute/conv/tile_kernels.h"
#include "compute/gemm/gemm_parts_simd.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// The constructor of a std::array would not be compiled for this instruction set.
template <size_t kSize>
using Line = FloatVec[kSize];

HWY_INLINE FloatVec Halved(FloatVec x) { return hn::Mul(x, hn::Set(Floats(), 0.5F)); }

// Each transform is given along one axis.
HWY_INLINE void FromInputs(Line<4>& y, const Line<4>& x) {
  y[0] = hn::Sub(x[0], x[2]);
  y[1] = hn::Add(x[1], x[2]);
  y[2] = hn::Sub(x[2], x[1]);
  y[3] = hn::Sub(x[1], x[3]);
}

HWY_INLINE void FromTaps(Line<4>& y, const Line<3>& x) {
  const FloatVec ends = Halved(hn::Add(x[0], x[2]));
  const FloatVec half = hn::Set(Floats(), 0.5F);
  y[0] = x[0];
  y[1] = hn::MulAdd(x[1], half, ends);
  y[2] = hn::NegMulAdd(x[1], half, ends);
  y[3] = x[2];
}

HWY_INLINE void FromGradients(Line<4>& y, const Line<2>& x) {
  y[0] = x[0];
  y[1] = hn::Add(x[0], x[1]);
  y[2] = hn::Sub(x[0], x[1]);
  y[3] = hn::Neg(x[1]);
}

HWY_INLINE void ToOutputs(Line<2>& y, const Line<4>& x) {
  y[0] = hn::Add(hn::Add(x[0], x[1]), x[2]);
  y[1] = hn::Sub(hn::Sub(x[1], x[2]), x[3]);
}

HWY_INLINE void ToTaps(Line<3>& y, const Line<4>& x) {
  const FloatVec middle = Halved(hn::Add(x[1], x[2]));
  y[0] = hn::Add(x[0], middle);
  y[1] = Halved(hn::Sub(x[1], x[2]));
  y[2] = hn::Add(middle, x[3]);
}

// Along both axes of a square, whose values are numbered row by row.
template <size_t kFrom, size_t kTo, void (*kTransform)(Line<kTo>&, const Line<kFrom>&), class Load,
          class Store>
HWY_INLINE void TransformSquare(const Load& load, const Store& store) {
  Line<kTo> columns[kFrom];
#pragma GCC unroll 4
  for (size_t col = 0; col < kFrom; ++col) {
    Line<kFrom> line;
#pragma GCC unroll 4
    for (size_t row = 0; row < kFrom; ++row) line[row] = load(row * kFrom + col);
    kTransform(columns[col], line);
  }
#pragma GCC unroll 4
  for (size_t row = 0; row < kTo; ++row) {
    Line<kFrom> line;
#pragma GCC unroll 4
    for (size_t col = 0; col < kFrom; ++col) line[col] = columns[col][row];
    Line<kTo> result;
    kTransform(result, line);
#pragma GCC unroll 4
    for (size_t col = 0; col < kTo; ++col) store(row * kTo + col, result[col]);
  }
}

template <size_t kSide, void (*kTransform)(Line<4>&, const Line<kSide>&)>
void ToPoints(const Points& points, const Runs& runs) {
  const auto [to, stride] = points;
  const auto [data, all_starts, rows, cols] = runs;
  for (int64_t row = 0; row < rows; ++row) {
    const int32_t* starts = all_starts + row * kSide * kSide;
    for (int64_t col = 0; col < cols; col += kFloatLanes) {
      const float* from = data + col;
      float* point = VectorAt(to, row, col);
      TransformSquare<kSide, 4, kTransform>([&](size_t run)
                                                HWY_ATTR { return hn::LoadU(Floats(), from + starts[run]); },
                                            [&, step = stride](size_t /*index*/, FloatVec values) HWY_ATTR {
                                              hn::StoreU(values, Floats(), point);
                                              point += step;
                                            });
    }
  }
}

template <size_t kSide, void (*kTransform)(Line<kSide>&, const Line<4>&)>
bool FromPoints(const Runs& runs, const Points& points) {
  const Floats d;
  const auto [from, stride] = points;
  const auto [data, all_starts, rows, cols] = runs;
  FloatVec zero_or_nan = hn::Zero(d);
  for (int64_t row = 0; row < rows; ++row) {
    const int32_t* starts = all_starts + row * kSide * kSide;
    for (int64_t col = 0; col < cols; col += kFloatLanes) {
      float* to = data + col;
      const float* first = VectorAt(from, row, col);
      FloatVec total = hn::Zero(d);
      TransformSquare<4, kSide, kTransform>([&, step = stride](size_t index)
                                                HWY_ATTR { return hn::LoadU(d, first + index * step); },
                                            [&](size_t run, FloatVec values) HWY_ATTR {
                                              hn::StoreU(values, d, to + starts[run]);
                                              total = hn::Add(total, values);
                                            });
      zero_or_nan = hn::MulAdd(total, hn::Zero(d), zero_or_nan);
    }
  }
  return hn::AllFalse(d, hn::IsNaN(zero_or_nan));
}

void CopyToPoints(const Points& points, const Runs& runs, int64_t count) {
  const int32_t* start = runs.starts;
  const int64_t cols = runs.cols;
  for (int64_t row = 0; row < runs.rows; ++row) {
    Panels to = points.first;
    for (int64_t run = 0; run < count; ++run, to.data += points.stride) {
      const float* from = runs.data + *start++;
      for (int64_t col = 0; col < cols; col += kFloatLanes)
        hn::StoreU(hn::LoadU(Floats(), from + col), Floats(), VectorAt(to, row, col));
    }
  }
}

}  // namespace

constinit const TileKernels kTileKernels = {&CopyToPoints,
                                            &ToPoints<4, FromInputs>,
                                            &ToPoints<3, FromTaps>,
                                            &ToPoints<2, FromGradients>,
                                            &FromPoints<2, ToOutputs>,
                                            &FromPoints<3, ToTaps>};

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
