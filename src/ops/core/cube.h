// Rules shared by the operators that a device runs on its matrix (cube) unit.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>

#include "compute/gemm/gemm.h"
#include "opbase/planner.h"

namespace foothill {

inline constexpr DTypeSet kCubeTypes = kHalfTypes | DTypeSet{DType::kFloat32};

// What the chip's matrix unit does to float32 factors.
compute::Rounding CubeRounding(const Chip& chip, int8_t cube_math_type, const Tensor& a, const Tensor& b);

// Null members of `tensors` are skipped.
void CheckSameDType(const Tensor& model, std::initializer_list<const Tensor*> tensors);

// For optional arguments that are not implemented.
void RefuseIfGiven(std::initializer_list<std::optional<Tensor>> options);

// The axes before the last two, broadcast against each other.
Shape BatchShape(const Tensor& a, const Tensor& b);
Shape MatricesShape(Shape batches, int64_t rows, int64_t columns);

// `depth` is the number of terms in each element of `out`.
Cost ProductCost(const Tensor& a, const Tensor& b, const Tensor& out, int64_t depth);

// A step of compute::Gemm. The factors' batch axes broadcast to those of `out`.
void PlanProduct(PlanBuilder& plan, const Tensor& a, const Tensor& b, const Tensor* addend, const Tensor& out,
                 const compute::GemmOptions& options);

}  // namespace foothill
