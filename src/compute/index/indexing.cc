#include "compute/index/indexing.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/debug/dcheck.h"
#include "base/system/thread_pool.h"
#include "compute/core/element_size.h"
#include "compute/core/loop.h"
#include "compute/core/row_matrix.h"
#include "compute/core/subviews.h"
#include "compute/core/walk.h"
#include "compute/elementwise/elementwise.h"
#include "compute/index/host_lists.h"
#include "compute/index/slices.h"

namespace foothill::compute {
namespace {

constexpr int64_t kTaskBytes = 128 * kKiB;

// The hardware cannot foresee which row comes next, so this much of the coming ones is fetched by hand.
constexpr int64_t kPrefetchBytes = 1024;
constexpr int64_t kLargestPiece = 32;

// The planes of a tile are the visited view, the origins and the indices.
using TileMove = void (*)(const Tile& tile, int64_t step);

enum class Direction : uint8_t { kGather, kScatter };

template <int64_t kSize>
struct Assign {
  static void Apply(std::byte* to, const std::byte* from) { std::memcpy(to, from, kSize); }
};

// Integers are unsigned here, so that they wrap.
template <class T, class Operation>
struct Accumulate {
  static void Apply(std::byte* to, const std::byte* from) {
    using Wide = std::conditional_t<std::is_floating_point_v<T>, T, uint64_t>;
    const auto load = [](const std::byte* at) { return Convert<Wide>(LoadUnaligned<T>(at)); };
    StoreUnaligned(Convert<T>(Operation()(load(to), load(from))), to);
  }
};

template <Direction kDirection, class Move>
void MoveElements(const Tile& tile, int64_t step) {
  Plane visited = tile.planes[0];
  Plane origins = tile.planes[1];
  Plane indices = tile.planes[2];
  int64_t rows = tile.rows;
  int64_t cols = tile.cols;
  if (cols < 4) {
    for (Plane* plane : {&visited, &origins, &indices}) *plane = plane->Transposed();
    std::swap(rows, cols);
  }
  for (int64_t row = 0; row < rows; ++row) {
#pragma GCC unroll 4
    for (int64_t col = 0; col < cols; ++col) {
      std::byte* indexed = origins.At(row, col) + LoadUnaligned<int64_t>(indices.At(row, col)) * step;
      if constexpr (kDirection == Direction::kGather) {
        Move::Apply(visited.At(row, col), indexed);
      } else {
        Move::Apply(indexed, visited.At(row, col));
      }
    }
  }
}

// The usual gather along the last axis: rows are dense, and so are their indices. With kRows above 1 the rows
// have the same indices, which are then loaded once.
template <int64_t kSize, int64_t kRows>
void GatherWithinRows(Plane to, Plane origins, const std::byte* indices, int64_t cols) {
  // Elements are stored in groups, since stores are scarcer than loads.
  constexpr int64_t kGroup = 4;
  const auto index = [&](int64_t col) { return LoadUnaligned<int64_t>(indices + col * sizeof(int64_t)); };
  using Element = std::conditional_t<kSize == 2, uint16_t, uint32_t>;
  for (int64_t next = 0; next < cols; next += kGroup) {
    const int64_t col = std::min(next, cols - kGroup);
    const int64_t at[kGroup] = {index(col), index(col + 1), index(col + 2), index(col + 3)};
    for (int64_t row = 0; row < kRows; ++row) {
      const auto element = [&](int each) {
        return LoadUnaligned<Element>(origins.At(row, 0) + at[each] * kSize);
      };
      StoreUnaligned(std::array{element(0), element(1), element(2), element(3)}, to.At(row, 0) + col * kSize);
    }
  }
}

template <int64_t kSize>
void GatherWithinTile(const Tile& tile, int64_t /*step*/) {
  const Plane& to = tile.planes[0];
  const Plane& origins = tile.planes[1];
  const Plane& indices = tile.planes[2];
  int64_t row = 0;
  for (; indices.row_stride == 0 && row + 4 <= tile.rows; row += 4) {
    GatherWithinRows<kSize, 4>(to.From(row, 0), origins.From(row, 0), indices.data, tile.cols);
  }
  for (; row < tile.rows; ++row) {
    GatherWithinRows<kSize, 1>(to.From(row, 0), origins.From(row, 0), indices.At(row, 0), tile.cols);
  }
}

// Rows are dense and have one index each. Short ones are moved in pieces of kPiece bytes, which saves a call;
// the last piece may overlap the one before. Long ones have kPiece 0.
template <Direction kDirection, int64_t kPiece, bool kBypassCache = false>
void MoveRows(const Tile& tile, int64_t step) {
  const Plane visited = tile.planes[0];
  const Plane origins = tile.planes[1];
  const Plane indices = tile.planes[2];
  const int64_t rows = tile.rows;
  const int64_t bytes = tile.cols * visited.col_stride;
  const int64_t rows_ahead = CeilDiv(kPrefetchBytes, std::max(bytes, kCacheLine));
  const auto indexed_row = [&](int64_t row) {
    return origins.At(row, 0) + LoadUnaligned<int64_t>(indices.At(row, 0)) * step;
  };
  for (int64_t row = 0; row < rows; ++row) {
    const std::byte* coming = indexed_row(std::min(row + rows_ahead, rows - 1));
    std::byte* to = visited.At(row, 0);
    std::byte* from = indexed_row(row);
    if constexpr (kDirection == Direction::kScatter) std::swap(to, from);
    __builtin_prefetch(coming + bytes - 1);
    if constexpr (kPiece == 0) {
      for (int64_t at = 0; at < std::min(bytes, kPrefetchBytes); at += kCacheLine)
        __builtin_prefetch(coming + at);
      CopyBytes(to, from, bytes, kBypassCache, 0);
    } else {
      __builtin_prefetch(coming);
      std::memcpy(to, from, kPiece);
      for (int64_t at = kPiece; kPiece == kLargestPiece && at < bytes - kPiece; at += kPiece) {
        std::memcpy(to + at, from + at, kPiece);
      }
      std::memcpy(to + bytes - kPiece, from + bytes - kPiece, kPiece);
    }
  }
  if (kBypassCache) FenceBypassedStores();
}

// Whether each row has one index, and is dense on both sides.
bool HasDenseRows(const Tile& tile, int64_t size) {
  return tile.planes[0].col_stride == size && tile.planes[1].col_stride == size &&
         tile.planes[2].col_stride == 0;
}

template <Direction kDirection>
TileMove AssignmentFor(const Tile& tile, int64_t size) {
  const int64_t bytes = tile.cols * size;
  if (HasDenseRows(tile, size) && bytes >= 4) {
    if (bytes <= 8) return MoveRows<kDirection, 4>;
    if (bytes <= 16) return MoveRows<kDirection, 8>;
    if (bytes <= 32) return MoveRows<kDirection, 16>;
    return bytes <= 8 * kLargestPiece ? MoveRows<kDirection, kLargestPiece> : MoveRows<kDirection, 0>;
  }
  return WithElementSize(size, []<int64_t kSize>() { return &MoveElements<kDirection, Assign<kSize>>; });
}

TileMove GatherFor(const Tile& tile, int64_t size, int64_t step, bool outgrows_cache) {
  const bool is_within_rows = step == size && tile.cols >= 4 && tile.planes[0].col_stride == size &&
                              tile.planes[1].col_stride == 0 && tile.planes[2].col_stride == sizeof(int64_t);
  if (is_within_rows && size == 2) return GatherWithinTile<2>;
  if (is_within_rows && size == 4) return GatherWithinTile<4>;
  const TileMove move = AssignmentFor<Direction::kGather>(tile, size);
  return outgrows_cache && move == MoveRows<Direction::kGather, 0> ? MoveRows<Direction::kGather, 0, true>
                                                                   : move;
}

template <class T, class Operation>
constexpr TileMove kAccumulation = MoveElements<Direction::kScatter, Accumulate<T, Operation>>;

// The gradient of a lookup of rows. They are dense and have one index each, so the loop becomes vector code.
void AddFloatRows(const Tile& tile, int64_t step) {
  const int64_t bytes = tile.cols * int64_t{sizeof(float)};
  for (int64_t row = 0; row < tile.rows; ++row) {
    const std::byte* from = tile.planes[0].At(row, 0);
    std::byte* to = tile.planes[1].At(row, 0) + LoadUnaligned<int64_t>(tile.planes[2].At(row, 0)) * step;
    for (int64_t at = 0; at < bytes; at += sizeof(float))
      Accumulate<float, std::plus<>>::Apply(to + at, from + at);
  }
}

template <class Operation>
TileMove AccumulationFor(DType dtype) {
  if (dtype == DType::kFloat32) return kAccumulation<float, Operation>;
  if (dtype == DType::kFloat64) return kAccumulation<double, Operation>;
  if (dtype == DType::kBool) return kAccumulation<Bool, Operation>;
  const int64_t size = SizeOf(dtype);
  return size == 1   ? kAccumulation<uint8_t, Operation>
         : size == 2 ? kAccumulation<uint16_t, Operation>
         : size == 4 ? kAccumulation<uint32_t, Operation>
                     : kAccumulation<uint64_t, Operation>;
}

// A walk in tiles of about one task each.
class IndexedWalk {
 public:
  IndexedWalk(const View& visited, const IndexedView& indexed)
      : walk_(visited, std::array{indexed.origins, indexed.indices}) {
    const int64_t elements = kTaskBytes / SizeOf(visited.dtype);
    cols_ = std::min(walk_.FirstPlanes().cols, elements);
    rows_ = std::min(walk_.FirstPlanes().rows, elements / cols_);
    tiles_per_task_ = elements / (rows_ * cols_);
  }

  void Visit(FunctionRef<void(const Tile&)> visit) const {
    ParallelFor(walk_.TileCount(rows_, cols_), tiles_per_task_,
                [&](int64_t begin, int64_t end) { walk_.VisitTiles(rows_, cols_, begin, end, visit); });
  }

 private:
  Walk walk_;
  int64_t rows_;
  int64_t cols_;
  int64_t tiles_per_task_;
};

void ScatterInOrder(const IndexedView& to, const View& in, ScatterMode mode) {
  const SerialSection serial;
  IndexedWalk(in, to).Visit([&](const Tile& tile) {
    if (mode == ScatterMode::kAdd && in.dtype == DType::kFloat32 && HasDenseRows(tile, sizeof(float)))
      return AddFloatRows(tile, to.step);
    const TileMove move = mode == ScatterMode::kAssign
                              ? AssignmentFor<Direction::kScatter>(tile, SizeOf(in.dtype))
                          : mode == ScatterMode::kAdd ? AccumulationFor<std::plus<>>(in.dtype)
                                                      : AccumulationFor<std::multiplies<>>(in.dtype);
    move(tile, to.step);
  });
}

void ScatterInParallel(const IndexedView& to, const View& in, int axis, ScatterMode mode) {
  const Shape& shape = in.layout.shape;
  // A walk would follow such an axis backwards.
  if (in.layout.strides[axis] < 0 || in.dtype != to.origins.dtype) {
    const DenseTemporary dense(to.origins.dtype, shape);
    Copy(dense.view, in);
    return ScatterInParallel(to, dense.view, axis, mode);
  }
  // Threads share out the outermost other axis, so that no two meet in one element.
  int shared = 0;
  while (shared < shape.rank && (shared == axis || shape[shared] == 1)) ++shared;
  if (shared == shape.rank) return ScatterInOrder(to, in, mode);
  const int64_t bytes_each = shape.ElementCount() / shape[shared] * SizeOf(in.dtype);
  const int64_t grain = std::max({CeilDiv(kTaskBytes, bytes_each), CeilDiv(shape[shared], ParallelWidth()),
                                  CeilDiv(4 * kCacheLine, bytes_each / shape[axis])});
  ParallelFor(shape[shared], grain, [&](int64_t begin, int64_t end) {
    const auto part = [&](const View& view) { return SliceOf(view, shared, begin, end - begin); };
    ScatterInOrder({part(to.origins), part(to.indices), to.step}, part(in), mode);
  });
}

// For half types and indices that vary along `axis` alone, with a float32 copy of just the slices that are
// hit.
void AccumulateInSlices(const IndexedView& to, const View& in, int axis, ScatterMode mode) {
  const Layout line = {Shape::Of({in.layout.shape[axis]}), {to.indices.layout.strides[axis]}};
  std::vector<int64_t> slots = ReadList<int64_t>({to.indices.data, DType::kInt64, line});
  const std::vector<int64_t> distinct = SortedDistinct(slots);
  for (int64_t& slot : slots) slot = std::ranges::lower_bound(distinct, slot) - distinct.begin();
  IndexedView hit = SlicesAt(to.origins, axis, distinct);
  hit.step = to.step;
  const DenseTemporary narrow(to.origins.dtype, hit.indices.layout.shape);
  const DenseTemporary wide(DType::kFloat32, hit.indices.layout.shape);
  GatherIndexed(narrow.view, hit);
  Copy(wide.view, narrow.view);
  ScatterInParallel(SlicesAt(wide.view, axis, slots), in, axis, mode);
  Copy(narrow.view, wide.view);
  ScatterInParallel(hit, narrow.view, axis, ScatterMode::kAssign);
}

// For half types, with float32 sums of just the elements that are hit.
template <class Half>
void AccumulateSparsely(const IndexedView& to, const View& in, ScatterMode mode) {
  const DenseTemporary terms(DType::kFloat32, in.layout.shape);
  Copy(terms.view, in);
  std::unordered_map<uintptr_t, float> sums(in.layout.shape.ElementCount());
  ForEachIndexedPiece(terms.view, to, INT64_MAX, [&](ByteRange from, ByteRange hit) {
    const auto* term = reinterpret_cast<const float*>(from.begin);
    for (uintptr_t at = hit.begin; at < hit.end; at += sizeof(Half), ++term) {
      float& sum =
          sums.try_emplace(at, LoadUnaligned<Half>(reinterpret_cast<void*>(at)).Widen()).first->second;
      sum = mode == ScatterMode::kAdd ? sum + *term : sum * *term;
    }
  });
  for (const auto& [at, sum] : sums) StoreUnaligned(Half::From(sum), reinterpret_cast<void*>(at));
}

}  // namespace

void GatherIndexed(const View& out, const IndexedView& from) {
  const int64_t size = SizeOf(out.dtype);
  const bool outgrows_cache = OutgrowsCache(2 * size * out.layout.shape.ElementCount());
  IndexedWalk(out, from).Visit(
      [&](const Tile& tile) { GatherFor(tile, size, from.step, outgrows_cache)(tile, from.step); });
}

bool ScattersIntoWideCopy(const View& table, const View& in, int64_t slice_size, ScatterMode mode) {
  // Finding an element's sum in a map costs about as much as widening and narrowing this many.
  constexpr int64_t kSparseRatio = 64;
  // From this size on, sorting the indices costs less than moving their slices.
  constexpr int64_t kLargeSlice = 32;
  return mode != ScatterMode::kAssign && kHalfTypes.Has(table.dtype) && slice_size < kLargeSlice &&
         in.layout.shape.ElementCount() >= table.layout.shape.ElementCount() / kSparseRatio;
}

void ScatterIndexed(const View& table, const IndexedView& to, const View& in, int axis, ScatterMode mode) {
  FOOTHILL_DCHECK(mode <= ScatterMode::kMultiply);
  if (mode == ScatterMode::kAssign || !kHalfTypes.Has(table.dtype))
    return ScatterInParallel(to, in, axis, mode);
  const Shape varying = to.indices.layout.WithoutRepeats().shape;
  const bool hits_slices = varying.ElementCount() == varying[axis];
  const int64_t slice_size = hits_slices ? in.layout.shape.ElementCount() / in.layout.shape[axis] : 1;
  if (!ScattersIntoWideCopy(table, in, slice_size, mode)) {
    if (hits_slices) return AccumulateInSlices(to, in, axis, mode);
    return table.dtype == DType::kFloat16 ? AccumulateSparsely<Float16>(to, in, mode)
                                          : AccumulateSparsely<BFloat16>(to, in, mode);
  }
  const DenseTemporary wide(DType::kFloat32, table.layout.shape);
  Copy(wide.view, table);
  View origins = {wide.view.data, DType::kFloat32, {in.layout.shape, wide.view.layout.strides}};
  origins.layout.strides[axis] = 0;
  const IndexedView to_wide = {origins, to.indices, wide.view.layout.strides[axis] * SizeOf(DType::kFloat32)};
  ScatterInParallel(to_wide, in, axis, mode);
  // Only what was hit goes back, since another stream may be updating the rest.
  const DenseTemporary results(DType::kFloat32, in.layout.shape);
  GatherIndexed(results.view, to_wide);
  ScatterInParallel(to, DenseInput(results.view, table.dtype).view(), axis, ScatterMode::kAssign);
}

bool ForEachIndexedPiece(const View& visited, const IndexedView& indexed, int64_t limit, PieceVisit visit) {
  const Walk walk(visited, std::array{indexed.origins, indexed.indices});
  const Tile first = walk.FirstPlanes();
  const int64_t size = SizeOf(indexed.origins.dtype);
  const int64_t length = HasDenseRows(first, size) ? first.cols : 1;
  if (visited.layout.shape.ElementCount() / length > limit) return false;
  walk.VisitTiles(first.rows, first.cols, 0, walk.TileCount(first.rows, first.cols), [&](const Tile& tile) {
    for (int64_t row = 0; row < tile.rows; ++row) {
      for (int64_t col = 0; col < tile.cols; col += length) {
        const auto index = LoadUnaligned<int64_t>(tile.planes[2].At(row, col));
        visit(ByteRange::Of(tile.planes[0].At(row, col), length * SizeOf(visited.dtype)),
              ByteRange::Of(tile.planes[1].At(row, col) + index * indexed.step, length * size));
      }
    }
  });
  return true;
}

}  // namespace foothill::compute
