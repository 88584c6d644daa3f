#include "trace/profile/costs/matmul_request.h"

#include <algorithm>

#include "foothill/ascendc/cube/matmul_abi.h"

namespace foothill::profile {
namespace {

// Of the loads of one factor into L1, which gives it half, as two buffers.
class FactorLoads {
 public:
  FactorLoads(const Costs& costs, const abi::MatmulOperand& factor, bool is_held_for_next_tile,
              int64_t whole_bytes)
      : path_(costs.rows_to_fractals),
        room_(costs.chip.family->l1_bytes / 2),
        is_local_(factor.is_local),
        is_held_(is_held_for_next_tile),
        whole_bytes_(whole_bytes) {}

  // Of the rows of A or the columns of B that a base block needs.
  void Load(int64_t panel_bytes, bool was_needed_before) {
    const bool is_there = was_needed_before && (is_held_ ? panel_bytes : whole_bytes_) <= room_;
    if (is_local_ || is_there || panel_bytes == 0) return;
    const double starts = static_cast<double>(CeilDiv(panel_bytes, room_ / 2)) * path_.start;
    const double moving = static_cast<double>(panel_bytes) / path_.rate;
    if (bytes == 0) {
      first_cycles = path_.CyclesFor(static_cast<double>(std::min(panel_bytes, room_ / 2)));
      // A base block that is cut in two still needs all of one factor.
      fixed_cycles = (starts + moving + path_.start) / 2;
    }
    cycles += starts + moving;
    bytes += panel_bytes;
  }

  int64_t bytes = 0;
  double cycles = 0;
  double first_cycles = 0;  // which nothing overlaps
  double fixed_cycles = 0;

 private:
  const CopyPath& path_;
  int64_t room_;
  bool is_local_;
  bool is_held_;
  int64_t whole_bytes_;
};

RequestCost CostOfProduct(const ascendc::CubeWork& work, const abi::MatmulState& state, const Costs& costs) {
  const int64_t line_bytes = work.k * work.factor_bits / 8;
  const auto steps = static_cast<double>(CeilDiv(work.k, work.base_k));
  FactorLoads a(costs, state.a, state.goes_across_first, state.m * line_bytes);
  FactorLoads b(costs, state.b, !state.goes_across_first, state.n * line_bytes);
  const auto into = [&](Storage operands, int64_t bytes) {
    const CopyPath& path = costs.Path(Storage::kL1, operands);
    return steps * path.start + static_cast<double>(bytes) / path.rate;
  };
  RequestCost cost;
  double feeding = 0;
  double starts = 0;
  for (int64_t row = 0; row < work.m; row += state.base_m) {
    for (int64_t col = 0; col < work.n; col += state.base_n) {
      const int64_t rows = std::min<int64_t>(state.base_m, work.m - row);
      const int64_t cols = std::min<int64_t>(state.base_n, work.n - col);
      a.Load(rows * line_bytes, work.col + col > 0);
      b.Load(cols * line_bytes, work.row + row > 0);
      feeding += into(Storage::kL0A, rows * line_bytes) + into(Storage::kL0B, cols * line_bytes);
      cost.cube_cycles += costs.ProductCycles(rows, cols, work.k, work.factor_bits);
      starts += steps * costs.mmad_start;
    }
  }
  const double first = a.first_cycles + b.first_cycles;
  cost.cycles = first + std::max({a.cycles + b.cycles - first, feeding, cost.cube_cycles + starts});
  cost.fixed_cycles = a.fixed_cycles + b.fixed_cycles;
  cost.bytes_in = a.bytes + b.bytes;
  return cost;
}

}  // namespace

RequestCost CostOfRequest(const ascendc::Operation& request, const Costs& costs) {
  RequestCost cost;
  if (request.product.m > 0) cost = CostOfProduct(request.product, *request.matmul, costs);
  if (request.uses().empty() || request.result() == nullptr) return cost;
  // L0C has one buffer, so the cube waits for this. A vector core gets its result by way of global memory.
  const auto bytes = static_cast<double>(request.result()->ByteCount());
  cost.cycles += costs.Path(Storage::kL0C, Storage::kGlobal).CyclesFor(bytes);
  if (request.result()->is_local) {
    const CopyPath& fetch = costs.Path(Storage::kGlobal, Storage::kUnified);
    cost.cycles += fetch.CyclesFor(bytes);
    cost.fixed_cycles += fetch.start;
  }
  return cost;
}

}  // namespace foothill::profile
