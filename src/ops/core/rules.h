// Rules that several front ends share. Each Check throws if its rule is broken.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>

#include "opbase/planner.h"

namespace foothill {

void CheckRank(const Tensor& tensor, int rank);

// `source` says where the shape comes from, as in "the product has".
void CheckShape(const Tensor& tensor, const Shape& shape, const char* source);
// The same, but for axes of extent 1, on which clients disagree. Returns the tensor with that shape.
Tensor Conformed(const Tensor& tensor, const Shape& shape, const char* source);
void CheckBroadcastsTo(const Tensor& tensor, const Shape& shape, const char* target);
Shape BroadcastShape(const Tensor& a, const Tensor& b);

// An axis in [0, rank), from one that may count from the end.
int CheckedAxis(int64_t axis, int rank);

// An output may not have stride 0 on an extent above 1, unless it is empty.
void CheckWritable(const Tensor& out);

// For an output whose extent on `axis` depends on the data.
void CheckRoom(const Tensor& out, const Shape& largest, int axis = 0);

// A result converts to any dtype of its own kind or a later one: never float to integer, say.
void CheckHolds(const Tensor& out, DType result);

// The outputs of a backward operator, each of which is needed only if its place in the mask is true.
struct MaskedOutput {
  const char* name;
  const std::optional<Tensor>& tensor;
};
void CheckOutputMask(std::span<const bool> mask, std::initializer_list<MaskedOutput> outputs);

}  // namespace foothill
