// Rules of the operators that move elements without converting them.
#pragma once

#include <array>
#include <cstdint>

#include "opbase/planner.h"

namespace foothill {

void CheckDTypeMatches(const Tensor& tensor, const Tensor& model);
void CheckRankBetween(const Tensor& tensor, int lowest, int highest);

// `out` is writable, and has the dtype of `self` and the shape of the result.
void CheckMoveOutput(const Tensor& out, const Tensor& self, const Shape& shape);

// For extents of a result. They refuse one that overflows, and blame the parameter `cause`.
int64_t ExtentSum(int64_t a, int64_t b, const char* cause);
int64_t ExtentProduct(int64_t a, int64_t b, const char* cause);
// With an extent of 0, the others may be of any size.
int64_t ExtentProduct(std::span<const int64_t> extents, const char* cause);

// A step whose views are `out` and `in`. Nothing, if `out` is empty.
template <class Body>
AddedStep AddUnaryStep(Planner& planner, const Tensor& out, const Tensor& in, const Body& body) {
  if (out.IsEmpty()) return {};
  Cost cost = out.AccessCost();
  cost += in.AccessCost();
  return planner.AddStep(std::array{out.As(Access::kWrite), in.As(Access::kRead)}, cost, body);
}

// The same, for a body that only moves elements.
template <class Body>
void AddMoveStep(Planner& planner, const Tensor& out, const Tensor& in, const Body& body) {
  AddUnaryStep(planner, out, in, body).OnlyMoves();
}

}  // namespace foothill
