#include "ops/core/move_rules.h"

#include <algorithm>

#include "ops/core/rules.h"

namespace foothill {

void CheckDTypeMatches(const Tensor& tensor, const Tensor& model) {
  if (tensor.dtype == model.dtype) return;
  Refuse("{} has dtype {}, but must have that of {}, {}", tensor.name, tensor.dtype, model.name, model.dtype);
}

void CheckRankBetween(const Tensor& tensor, int lowest, int highest) {
  if (tensor.rank() >= lowest && tensor.rank() <= highest) return;
  Refuse("{} has rank {}, but must have a rank from {} to {}", tensor, tensor.rank(), lowest, highest);
}

void CheckMoveOutput(const Tensor& out, const Tensor& self, const Shape& shape) {
  CheckDTypeMatches(out, self);
  CheckShape(out, shape, "the result has");
  CheckWritable(out);
}

int64_t ExtentSum(int64_t a, int64_t b, const char* cause) {
  int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) Refuse("{} makes an extent overflow: {} + {}", cause, a, b);
  return sum;
}

int64_t ExtentProduct(int64_t a, int64_t b, const char* cause) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) Refuse("{} makes an extent overflow: {} * {}", cause, a, b);
  return product;
}

int64_t ExtentProduct(std::span<const int64_t> extents, const char* cause) {
  int64_t product = std::ranges::count(extents, 0) > 0 ? 0 : 1;
  for (const int64_t extent : extents) product = ExtentProduct(product, extent, cause);
  return product;
}

}  // namespace foothill
