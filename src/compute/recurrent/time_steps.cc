#include "compute/recurrent/time_steps.h"

#include <algorithm>
#include <initializer_list>
#include <span>

#include "acl/error_codes/rt_error_codes.h"
#include "base/util/error.h"
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"
#include "compute/elementwise/gating.h"
#include "compute/gemm/gemm.h"

namespace foothill::compute {
namespace {

void MapCell(loops::Loops& family, std::initializer_list<View> outs, std::initializer_list<View> inputs) {
  Map(family().uniform[DType::kFloat32], outs, inputs, {Scalar::Of(1.0F)});
}

int64_t BatchSizeAt(const View& batch_sizes, int64_t step) {
  return LoadUnaligned<int64_t>(SliceOf(batch_sizes, 0, step, 1).data);
}

// Some rows of one time step.
struct StepRows {
  int64_t step;
  int64_t first;
  int64_t count;

  // Of a sequence, or of a matrix that serves every step.
  View Of(const View& view) const {
    if (view.layout.shape.rank == 2) return SliceOf(view, 0, first, count);
    const auto& [shape, strides] = view.layout;
    return Of({SliceOf(view, 0, step, 1).data,
               view.dtype,
               {Shape::Of({shape[1], shape[2]}), {strides[1], strides[2]}}});
  }
  View NextOf(const View& view) const { return StepRows{step + 1, first, count}.Of(view); }
};

using StepVisit = FunctionRef<void(const StepRows&)>;

// Visits the rows that take part in each step, and the others, where there are any.
void ForEachTimeStep(const View& sequence, const View& batch_sizes, bool from_last, StepVisit active,
                     StepVisit idle) {
  const int64_t steps = sequence.layout.shape[0];
  const int64_t batch = sequence.layout.shape[1];
  for (int64_t done = 0; done < steps; ++done) {
    const int64_t step = from_last ? steps - 1 - done : done;
    const int64_t size = BatchSizeAt(batch_sizes, step);
    if (size > 0) active({step, 0, size});
    if (size < batch) idle({step, size, batch - size});
  }
}

template <int kCount>
std::array<View, kCount> GatesOf(const View& all) {
  const int64_t width = all.layout.shape[1] / kCount;
  std::array<View, kCount> gates;
  for (int gate = 0; gate < kCount; ++gate) gates[gate] = SliceOf(all, 1, gate * width, width);
  return gates;
}

void AddProduct(const View& sums, const View& a, const View& b) { Gemm(sums, a, b, &sums, {.beta = 1}); }

}  // namespace

void ReadBatchSizes(const View& batch_sizes, const View& given, int64_t batch) {
  Copy(batch_sizes, given);
  int64_t highest = batch;
  for (int64_t step = 0; step < given.layout.shape[0]; ++step) {
    const int64_t size = BatchSizeAt(batch_sizes, step);
    if (size < 0 || size > highest)
      Fail(ACL_ERROR_RT_AICORE_EXCEPTION, "batchSizes[{}] is {}, but must be from 0 to {}", step, size,
           highest);
    highest = size;
  }
}

void CountLeadingRows(const View& batch_sizes, const View& takes_part) {
  const int64_t batch = takes_part.layout.shape[1];
  const auto is_set = [](std::byte flag) { return flag != std::byte{0}; };
  for (int64_t step = 0; step < takes_part.layout.shape[0]; ++step) {
    const std::span flags(takes_part.data + step * batch, batch);
    if (!std::ranges::is_partitioned(flags, is_set))
      Fail(ACL_ERROR_RT_AICORE_EXCEPTION, "in step {}, seq_length masks out a row before one that it keeps",
           step);
    StoreUnaligned<int64_t>(std::ranges::count_if(flags, is_set), batch_sizes.data + step * sizeof(int64_t));
  }
}

void ClearPadding(const View& sequence, const View& batch_sizes) {
  ForEachTimeStep(
      sequence, batch_sizes, /*from_last=*/false, [](const StepRows&) {},
      [&](const StepRows& rows) { Fill(rows.Of(sequence), Scalar::Of(0)); });
}

void ActivateLstmGates(const View& gates) {
  const auto [i, f, g, o] = GatesOf<4>(gates);
  const View i_and_f = SliceOf(gates, 1, 0, gates.layout.shape[1] / 2);
  MapCell(loops::Sigmoid, {i_and_f}, {i_and_f});
  MapCell(loops::Tanh, {g}, {g});
  MapCell(loops::Sigmoid, {o}, {o});
}

void RunLstm(const LstmSteps& steps) {
  const auto active = [&](const StepRows& rows) {
    const View gates = rows.Of(steps.gates);
    AddProduct(gates, rows.Of(steps.h), steps.weight);
    ActivateLstmGates(gates);
    const auto [i, f, g, o] = GatesOf<4>(gates);
    MapCell(loops::LstmState, {rows.NextOf(steps.c), rows.Of(steps.tanh_c), rows.NextOf(steps.h)},
            {i, f, g, o, rows.Of(steps.c)});
  };
  ForEachTimeStep(steps.gates, steps.batch_sizes, /*from_last=*/false, active, [&](const StepRows& rows) {
    for (const View* state : {&steps.h, &steps.c}) Copy(rows.NextOf(*state), rows.Of(*state));
    Fill(rows.Of(steps.tanh_c), Scalar::Of(0));
  });
}

void RunLstmGrad(const LstmGradSteps& steps) {
  const auto active = [&](const StepRows& rows) {
    const View grad_h = rows.Of(steps.grad_h);
    const View grad_c = rows.Of(steps.grad_c);
    const View f = rows.Of(steps.f);
    const auto [grad_i, grad_f, grad_g, grad_o] = GatesOf<4>(rows.Of(steps.grad_gates));
    MapCell(loops::Add, {grad_h}, {grad_h, rows.Of(steps.grad_y)});
    MapCell(loops::LstmOutputGrad, {grad_o, grad_c},
            {grad_h, grad_c, rows.Of(steps.o), rows.Of(steps.tanh_c)});
    MapCell(loops::LstmStateGrad, {grad_i, grad_f, grad_g},
            {grad_c, rows.Of(steps.i), f, rows.Of(steps.g), rows.Of(steps.old_c)});
    MapCell(loops::Mul, {grad_c}, {grad_c, f});
    Gemm(grad_h, rows.Of(steps.grad_gates), steps.weight, nullptr, {});
  };
  ForEachTimeStep(steps.grad_gates, steps.batch_sizes, /*from_last=*/true, active,
                  [&](const StepRows& rows) { Fill(rows.Of(steps.grad_gates), Scalar::Of(0)); });
}

void RunGru(const GruSteps& steps) {
  const auto active = [&](const StepRows& rows) {
    AddProduct(rows.Of(steps.hidden_sums), rows.Of(steps.h), steps.weight);
    const auto [r, z, n] = GatesOf<3>(rows.Of(steps.gates));
    const auto [hidden_r, hidden_z, hidden_n] = GatesOf<3>(rows.Of(steps.hidden_sums));
    MapCell(loops::GruCandidate, {r, n}, {r, hidden_r, n, hidden_n});
    MapCell(loops::GruState, {z, rows.NextOf(steps.h)}, {z, hidden_z, n, rows.Of(steps.h)});
  };
  ForEachTimeStep(steps.gates, steps.batch_sizes, /*from_last=*/false, active,
                  [&](const StepRows& rows) { Copy(rows.NextOf(steps.h), rows.Of(steps.h)); });
}

void RunGruGrad(const GruGradSteps& steps) {
  const auto active = [&](const StepRows& rows) {
    const View grad_h = rows.Of(steps.grad_h);
    const auto [grad_r, grad_z, grad_n] = GatesOf<3>(rows.Of(steps.grad_input_sums));
    const auto [hidden_r, hidden_z, hidden_n] = GatesOf<3>(rows.Of(steps.grad_hidden_sums));
    MapCell(loops::Add, {grad_h}, {grad_h, rows.Of(steps.grad_y)});
    MapCell(loops::GruStateGrad, {grad_z, grad_n, grad_h},
            {grad_h, rows.Of(steps.z), rows.Of(steps.n), rows.Of(steps.old_h)});
    MapCell(loops::GruCandidateGrad, {grad_r, hidden_n}, {grad_n, rows.Of(steps.r), rows.Of(steps.hidden_n)});
    Copy(hidden_r, grad_r);
    Copy(hidden_z, grad_z);
    AddProduct(grad_h, rows.Of(steps.grad_hidden_sums), steps.weight);
  };
  ForEachTimeStep(steps.grad_y, steps.batch_sizes, /*from_last=*/true, active, [&](const StepRows& rows) {
    for (const View* sums : {&steps.grad_input_sums, &steps.grad_hidden_sums})
      Fill(rows.Of(*sums), Scalar::Of(0));
  });
}

}  // namespace foothill::compute
