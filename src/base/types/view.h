// Shapes, strided layouts, and views of memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>

#include "base/debug/dcheck.h"
#include "base/types/dtype.h"
#include "base/util/function_ref.h"

namespace foothill {

inline constexpr int kMaxRank = 8;

// Extents, outermost first. Those past `rank` are 0.
struct Shape {
  int rank = 0;
  std::array<int64_t, kMaxRank> dims{};

  static Shape Of(std::initializer_list<int64_t> extents);

  int64_t operator[](int axis) const { return dims[axis]; }
  bool operator==(const Shape&) const = default;
  std::span<const int64_t> extents() const { return {dims.data(), static_cast<size_t>(rank)}; }

  bool IsEmpty() const {
    for (int axis = 0; axis < rank; ++axis) {
      if (dims[axis] == 0) return true;
    }
    return false;
  }

  int64_t ElementCount() const {
    uint64_t count = 1;  // unsigned: the other extents of an empty shape may overflow
    for (int axis = 0; axis < rank; ++axis) count *= static_cast<uint64_t>(dims[axis]);
    return static_cast<int64_t>(count);
  }
};

// "[2, 3]"
std::string ToText(const Shape& shape);

// NumPy's broadcasting rule; nothing if the shapes do not fit.
std::optional<Shape> Broadcast(const Shape& a, const Shape& b);
bool BroadcastsTo(const Shape& from, const Shape& to);

// Strides count elements and may be negative or 0. An axis of extent 1 has stride 0, so that layouts that
// address the same elements compare equal.
struct Layout {
  Shape shape;
  std::array<int64_t, kMaxRank> strides{};

  static Layout Dense(const Shape& shape);

  bool operator==(const Layout&) const = default;

  // Needs BroadcastsTo(shape, target).
  Layout BroadcastTo(const Shape& target) const;

  // The same elements in row-major order, as many as `target` has. Nothing, if no strides can express that.
  std::optional<Layout> Reshaped(const Shape& target) const;

  // Gives extent 1 to every axis that only repeats its elements.
  Layout WithoutRepeats() const;
};

// Half-open range of addresses.
struct ByteRange {
  uintptr_t begin = 0;
  uintptr_t end = 0;

  static ByteRange Of(const void* start, size_t size) {
    const auto address = reinterpret_cast<uintptr_t>(start);
    return {address, address + size};
  }

  size_t size() const { return end - begin; }
  bool Intersects(const ByteRange& other) const { return begin < other.end && other.begin < end; }
  ByteRange Hull(const ByteRange& other) const {
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
  // They must intersect.
  ByteRange Common(const ByteRange& other) const {
    FOOTHILL_DCHECK(begin <= other.end && other.begin <= end);
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  bool operator==(const ByteRange&) const = default;
  bool Contains(const ByteRange& other) const {
    return begin <= other.begin && other.begin <= other.end && other.end <= end;
  }
};

struct View {
  std::byte* data;  // the element at index (0, ..., 0); any alignment
  DType dtype;
  Layout layout;

  // From the lowest byte of any element to the highest. The view must not be empty.
  ByteRange Bytes() const {
    FOOTHILL_DCHECK(!layout.shape.IsEmpty());
    const int64_t size = SizeOf(dtype);
    ByteRange range = ByteRange::Of(data, size);
    for (int axis = 0; axis < layout.shape.rank; ++axis) {
      const int64_t reach = (layout.shape[axis] - 1) * layout.strides[axis] * size;
      (reach < 0 ? range.begin : range.end) += reach;
    }
    return range;
  }
};

// Visits the stretches of bytes that a view covers, from low addresses up. Returns false, having visited
// none, if there are more than `limit`.
bool ForEachRun(const View& view, int64_t limit, FunctionRef<void(ByteRange)> visit);

inline void ForEachRun(const View& view, FunctionRef<void(ByteRange)> visit) {
  ForEachRun(view, INT64_MAX, visit);
}

}  // namespace foothill
