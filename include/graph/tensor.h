// The shape that the kernel library's tiling functions take.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace ge {

class Shape {
 public:
  Shape() = default;
  explicit Shape(std::vector<int64_t> extents) : extents_(std::move(extents)) {}

  size_t GetDimNum() const { return extents_.size(); }
  // 0 past the rank.
  int64_t GetDim(size_t axis) const { return axis < extents_.size() ? extents_[axis] : 0; }
  std::vector<int64_t> GetDims() const { return extents_; }
  int64_t GetShapeSize() const {
    int64_t size = 1;
    for (const int64_t extent : extents_) size *= extent;
    return size;
  }

 private:
  std::vector<int64_t> extents_;
};

}  // namespace ge
