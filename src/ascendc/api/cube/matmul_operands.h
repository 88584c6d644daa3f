// The matrices of a Matmul object: where they lie, and the product of their parts.
#pragma once

#include <optional>

#include "ascendc/api/cube/stored_matrix.h"
#include "compute/gemm/gemm.h"
#include "foothill/ascendc/cube/matmul_abi.h"

namespace foothill::ascendc {

// Rows and columns of C.
struct Tile {
  int64_t row;
  int64_t rows;
  int64_t col;
  int64_t cols;
};

// One call on a Matmul object, for the state that it has now.
class MatmulCall {
 public:
  // Faults unless the object has a tiling and a shape.
  MatmulCall(const char* name, const abi::MatmulState& object, const abi::MatmulOptions& settings);

  // Faults unless A, B and the bias fit.
  void CheckFactors();

  // C, as the kernel's tensor holds it. A packed one has only `tile`. It has passed the checks.
  StoredMatrix Result(const abi::MatmulOperand& result, const Tile& tile, bool is_packed) const;
  ResultRule RuleFor(const abi::MatmulOperand& result, int atomic_mode) const;

  // The rest needs CheckFactors.

  void CheckApartFrom(const StoredMatrix& result) const;
  void DescribeFactors(Operation& operation, const Tile& tile, bool has_result) const;
  // out = the tile's product + `addend`, or + the bias if that is null.
  void Multiply(const View& out, const Tile& tile, const View* addend = nullptr) const;

  Tile Whole() const { return {0, state.m, 0, state.n}; }
  DType SumType() const;

  Core& core;
  const abi::MatmulState& state;
  const abi::MatmulOptions& options;

 private:
  StoredMatrix Factor(int index) const;
  StoredMatrix PartOfFactor(int index, const Tile& tile) const;
  View Loaded(WorkSpace::Frame& frame, int index, const Tile& tile) const;
  void CheckWithAdvice(const StoredMatrix& matrix, bool writes) const;

  std::array<std::optional<StoredMatrix>, 2> factors_;  // none where the kernel's callback loads it
  std::optional<StoredMatrix> bias_;
};

}  // namespace foothill::ascendc
