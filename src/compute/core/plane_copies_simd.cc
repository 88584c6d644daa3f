// Gathers, scatters and transposes of a tile, by element size.
#include <algorithm>
#include <cstring>
#include <utility>

#include "compute/simd/transpose.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

#if HWY_TARGET != HWY_SCALAR

// Transposes blocks in registers. A vector holds 16 bytes from each of one or two columns of the source, so
// that no shuffle crosses a 128-bit boundary.
template <int64_t kSize>
class Transposer {
  using Lane = hwy::UnsignedFromSize<kSize>;
  using D = hn::CappedTag<Lane, 32 / kSize>;

 public:
  static constexpr int64_t kRows = 16 / kSize;
  static constexpr int64_t kCols = hn::MaxLanes(D());

  // `to` has dense rows and `from` dense columns, each at least a block. A last block overlaps the one
  // before.
  static void Copy(Plane to, Plane from, int64_t rows, int64_t cols) {
    for (int64_t next_col = 0; next_col < cols; next_col += kCols) {
      const int64_t col = std::min(next_col, cols - kCols);
      for (int64_t next_row = 0; next_row < rows; next_row += kRows) {
        const int64_t row = std::min(next_row, rows - kRows);
        const std::byte* source = from.data + col * from.col_stride + row * kSize;
        // The columns are too short for the hardware to learn them. Four blocks share a cache line, so each
        // fetches a quarter of the lines that the next columns need.
        for (int64_t ahead = next_row / kRows % 4; ahead < kCols; ahead += 4) {
          __builtin_prefetch(source + (kColsAhead + ahead) * from.col_stride, 0, 2);
        }
        CopyBlock(to.data + row * to.row_stride + col * kSize, to.row_stride, source, from.col_stride);
      }
    }
  }

 private:
  static constexpr int64_t kColsAhead = 32;

  HWY_INLINE static hn::Vec<D> LoadColumns(const std::byte* from, int64_t col_stride) {
    const hn::CappedTag<Lane, kRows> d128;
    const auto lower = hn::LoadU(d128, reinterpret_cast<const Lane*>(from));
    if constexpr (kCols == kRows) {
      return lower;
    } else {
      return hn::Combine(D(), hn::LoadU(d128, reinterpret_cast<const Lane*>(from + kRows * col_stride)),
                         lower);
    }
  }

  HWY_INLINE static void CopyBlock(std::byte* to, int64_t row_stride, const std::byte* from,
                                   int64_t col_stride) {
    const D d;
    hn::Vec<D> vectors[kRows];
#pragma GCC unroll 16
    for (int64_t index = 0; index < kRows; ++index)
      vectors[index] = LoadColumns(from + index * col_stride, col_stride);
#pragma GCC unroll 4
    for (int64_t round = 1; round < kRows; round *= 2) {
      hn::Vec<D> mixed[kRows];
#pragma GCC unroll 8
      for (int64_t index = 0; index < kRows / 2; ++index) {
        mixed[2 * index] = hn::InterleaveLower(d, vectors[index], vectors[index + kRows / 2]);
        mixed[2 * index + 1] = hn::InterleaveUpper(d, vectors[index], vectors[index + kRows / 2]);
      }
#pragma GCC unroll 16
      for (int64_t index = 0; index < kRows; ++index) vectors[index] = mixed[index];
    }
#pragma GCC unroll 16
    for (int64_t index = 0; index < kRows; ++index) {
      hn::StoreU(vectors[index], d, reinterpret_cast<Lane*>(to + index * row_stride));
    }
  }
};

// The same with squares of whole vectors. Two columns of 16 bits are paired, so that each is a line of 32.
template <int64_t kSize>
struct SquareTransposer {
  static constexpr int64_t kRows = kLanes<float>;
  static constexpr int64_t kCols = kRows * 4 / kSize;

  HWY_FLATTEN static void Copy(Plane to, Plane from, int64_t rows, int64_t cols) {
    for (int64_t next_col = 0; next_col < cols; next_col += kCols) {
      const int64_t col = std::min(next_col, cols - kCols);
      for (int64_t next_row = 0; next_row < rows; next_row += kRows) {
        const int64_t row = std::min(next_row, rows - kRows);
        const std::byte* source = from.data + col * from.col_stride + row * kSize;
        std::byte* target = to.data + row * to.row_stride + col * kSize;
        TransposeSquare(
            kRows, [&](int64_t /*index*/) HWY_ATTR { return Load(source, from.col_stride); },
            [&](int64_t /*index*/, auto values) HWY_ATTR {
              hn::StoreU(values, Floats(), reinterpret_cast<float*>(target));
              target += to.row_stride;
            });
      }
    }
  }

 private:
  using Floats = hn::ScalableTag<float>;

  // It moves `source` on to the next column.
  HWY_INLINE static hn::Vec<Floats> Load(const std::byte*& source, int64_t col_stride) {
    const auto next = [&] {
      __builtin_prefetch(source + 2 * kRows * col_stride, 0, 2);
      return reinterpret_cast<const hwy::UnsignedFromSize<kSize>*>(
          std::exchange(source, source + col_stride));
    };
    const hn::RebindToUnsigned<Floats> du;
    if constexpr (kSize == 4) {
      return hn::BitCast(Floats(), hn::LoadU(du, next()));
    } else {
      const hn::Rebind<uint16_t, Floats> d16;
      const auto first = hn::PromoteTo(du, hn::LoadU(d16, next()));
      return hn::BitCast(Floats(),
                         hn::Or(first, hn::ShiftLeft<16>(hn::PromoteTo(du, hn::LoadU(d16, next())))));
    }
  }
};

template <class Blocks>
bool TryBlocks(Plane to, Plane from, int64_t rows, int64_t cols) {
  if (rows < Blocks::kRows || cols < Blocks::kCols) return false;
  Blocks::Copy(to, from, rows, cols);
  return true;
}

#endif

template <int64_t kSize>
bool TryTranspose([[maybe_unused]] Plane to, [[maybe_unused]] Plane from, [[maybe_unused]] int64_t rows,
                  [[maybe_unused]] int64_t cols) {
#if HWY_TARGET != HWY_SCALAR
  if (to.col_stride != kSize || from.row_stride != kSize || from.col_stride == kSize || from.col_stride == 0)
    return false;
  if constexpr ((kSize == 2 || kSize == 4) && kLanes<float> == 16) {
    if (TryBlocks<SquareTransposer<kSize>>(to, from, rows, cols)) return true;
  }
  if constexpr (kSize <= 8) return TryBlocks<Transposer<kSize>>(to, from, rows, cols);
#endif
  return false;
}

template <int64_t kSize>
HWY_INLINE void FillRow(std::byte* to, const std::byte* from, int64_t count) {
  std::byte value[kSize];
  std::memcpy(value, from, kSize);
  if constexpr (kSize <= 8) {
    using Lane = hwy::UnsignedFromSize<kSize>;
    const hn::ScalableTag<Lane> d;
    // The last vector overlaps the one before it.
    if (const int64_t last = count - kLanes<Lane>; last >= 0) {
      const auto values = hn::Set(d, LoadUnaligned<Lane>(value));
      for (int64_t at = 0; at < last; at += kLanes<Lane>) StoreVector<false>(values, d, to + at * kSize);
      return StoreVector<false>(values, d, to + last * kSize);
    }
  }
  for (int64_t index = 0; index < count; ++index) std::memcpy(to + index * kSize, value, kSize);
}

template <int64_t kSize>
HWY_INLINE void CopyRow(std::byte* to, int64_t to_step, const std::byte* from, int64_t from_step,
                        int64_t count) {
  if (to_step == kSize && from_step == kSize) {
    std::memcpy(to, from, count * kSize);
  } else if (to_step == kSize && from_step == 0) {
    FillRow<kSize>(to, from, count);
  } else {
#pragma GCC unroll 4
    for (int64_t index = 0; index < count; ++index)
      std::memcpy(to + index * to_step, from + index * from_step, kSize);
  }
}

template <int64_t kSize>
void CopyPlane(Plane to, Plane from, int64_t rows, int64_t cols) {
  if (TryTranspose<kSize>(to, from, rows, cols)) return;
  if (TryTranspose<kSize>(to.Transposed(), from.Transposed(), cols, rows)) return;
  if (cols < 8 && rows > cols) {
    to = to.Transposed();
    from = from.Transposed();
    std::swap(rows, cols);
  }
  for (int64_t row = 0; row < rows; ++row) {
    CopyRow<kSize>(to.At(row, 0), to.col_stride, from.At(row, 0), from.col_stride, cols);
  }
}

consteval PerDType<PlaneCopy> AllPlaneCopies() {
  PerDType<PlaneCopy> copies;
  ForEachElementType([&]<class T>(DType dtype) { copies[dtype] = &CopyPlane<sizeof(T)>; });
  return copies;
}

}  // namespace

constinit const PerDType<PlaneCopy> kPlaneCopies = AllPlaneCopies();

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
