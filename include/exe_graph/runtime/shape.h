#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace gert {

// Extents, outermost first. Rank 0 is a scalar.
class Shape {
 public:
  static constexpr size_t kMaxDimNum = 25;
  static constexpr int64_t kInvalidDimValue = INT64_MIN;

  Shape() = default;
  Shape(std::initializer_list<int64_t> extents) {
    for (const int64_t extent : extents) AppendDim(extent);
  }

  size_t GetDimNum() const { return rank_; }
  void SetDimNum(size_t rank) { rank_ = rank < kMaxDimNum ? rank : kMaxDimNum; }
  bool IsScalar() const { return rank_ == 0; }
  void SetScalar() { rank_ = 0; }

  // An axis past the rank reads as it was last set, at first 0.
  int64_t GetDim(size_t axis) const { return axis < kMaxDimNum ? dims_[axis] : kInvalidDimValue; }
  const int64_t& operator[](size_t axis) const { return dims_[axis]; }
  int64_t& operator[](size_t axis) { return dims_[axis]; }

  // The rank grows to include the axis.
  void SetDim(size_t axis, int64_t extent) {
    if (axis >= kMaxDimNum) return;
    dims_[axis] = extent;
    if (axis >= rank_) rank_ = axis + 1;
  }

  Shape& AppendDim(int64_t extent) {
    SetDim(rank_, extent);
    return *this;
  }

  // The number of elements; kInvalidDimValue if that overflows.
  int64_t GetShapeSize() const {
    int64_t count = 1;
    bool overflows = false;
    for (size_t axis = 0; axis < rank_; ++axis) {
      if (dims_[axis] == 0) return 0;
      overflows = __builtin_mul_overflow(count, dims_[axis], &count) || overflows;
    }
    return overflows ? kInvalidDimValue : count;
  }

  bool operator==(const Shape& other) const {
    for (size_t axis = 0; axis < rank_; ++axis) {
      if (dims_[axis] != other.dims_[axis]) return false;
    }
    return rank_ == other.rank_;
  }
  bool operator!=(const Shape& other) const { return !(*this == other); }

 private:
  size_t rank_ = 0;
  int64_t dims_[kMaxDimNum] = {};
};

// The shape that callers see, and the shape in memory. They differ in private formats only.
class StorageShape {
 public:
  StorageShape() = default;
  StorageShape(const Shape& origin, const Shape& storage) : origin_(origin), storage_(storage) {}

  const Shape& GetOriginShape() const { return origin_; }
  const Shape& GetStorageShape() const { return storage_; }
  const Shape& GetShape() const { return origin_; }
  Shape& MutableOriginShape() { return origin_; }
  Shape& MutableStorageShape() { return storage_; }

  bool operator==(const StorageShape& other) const {
    return origin_ == other.origin_ && storage_ == other.storage_;
  }
  bool operator!=(const StorageShape& other) const { return !(*this == other); }

 private:
  Shape origin_;
  Shape storage_;
};

}  // namespace gert
