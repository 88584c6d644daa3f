#pragma once

#include "common_types.h"

namespace op {

// "[2, 3]"
inline Text ToString(const Shape& shape) {
  std::string text;
  for (size_t axis = 0; axis < shape.GetDimNum(); ++axis)
    text += (axis > 0 ? ", " : "") + std::to_string(shape[axis]);
  return "[" + text + "]";
}

inline ShapeVector ToShapeVector(const Shape& shape) { return {&shape[0], &shape[0] + shape.GetDimNum()}; }

inline void ToShape(const int64_t* extents, uint64_t rank, Shape& shape) {
  shape.SetScalar();
  for (uint64_t axis = 0; axis < rank; ++axis) shape.AppendDim(extents[axis]);
}
inline void ToShape(const ShapeVector& extents, Shape& shape) {
  ToShape(extents.data(), extents.size(), shape);
}

// NumPy's rule. False, with `result` as it was, if the shapes do not fit.
inline bool BroadcastInferShape(const Shape& a, const Shape& b, Shape& result) {
  const bool is_a_longer = a.GetDimNum() >= b.GetDimNum();
  Shape joined = is_a_longer ? a : b;
  const Shape& shorter = is_a_longer ? b : a;
  for (size_t axis = 0; axis < shorter.GetDimNum(); ++axis) {
    int64_t& extent = joined[joined.GetDimNum() - shorter.GetDimNum() + axis];
    if (extent == 1) extent = shorter[axis];
    if (extent != shorter[axis] && shorter[axis] != 1) return false;
  }
  result = joined;
  return true;
}

inline bool CheckBroadcastShape(const Shape& a, const Shape& b) {
  Shape ignored;
  return BroadcastInferShape(a, b, ignored);
}

}  // namespace op
