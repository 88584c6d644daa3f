// Turns views into batched problems, and sends each down the thin path or the blocked one.
#include "compute/gemm/gemm.h"

#include <algorithm>
#include <array>

#include "base/debug/dcheck.h"
#include "base/types/overlap.h"
#include "compute/core/kernels.h"
#include "compute/gemm/gemm_problem.h"

namespace foothill::compute {
namespace {

void Multiply(Problem problem, bool out_overlaps_itself) {
  if (problem.depth == 0) {  // an empty sum is 0 whatever alpha is, and the factors may be null
    problem.options.alpha = 0;
    problem.make_b = nullptr;
  }
  const GemmKernels& kernels = ActiveKernels().gemm;
  if (problem.make_b != nullptr) return MultiplyBlocked(problem, kernels, out_overlaps_itself);
  problem.FoldBatches();
  const Problem transposed = problem.Transposed();
  if (problem.IsThin() || transposed.IsThin()) {
    MultiplyThin(problem.IsThin() ? problem : transposed, kernels);
    return;
  }
  const bool is_column_major = !problem.out.first.HasDenseRows() && transposed.out.first.HasDenseRows();
  if (is_column_major) problem = transposed;
  if (problem.depth == 0 || std::max(problem.rows, problem.depth) > kMaxSmallSide ||
      problem.cols > kernels.lanes)
    return MultiplyBlocked(problem, kernels, out_overlaps_itself);
  const SmallProducts products = {problem.a,       problem.b,    problem.addend, problem.out,
                                  problem.options, problem.rows, problem.cols,   problem.depth};
  ParallelFor(problem.batches, kSmallestTask / (problem.rows * problem.depth * kernels.lanes),
              [&](int64_t begin, int64_t end) { kernels.multiply_small(products, begin, end); });
}

// `addend` and one of `b` and `make_b` may be null. As many of the last batch axes as have one stride in
// every view make a Problem, and the others are walked.
void MultiplyBatches(const View& out, const View& a, const View* b, const BlockMaker* make_b,
                     const View* addend, const GemmOptions& options) {
  const Shape& shape = out.layout.shape;
  const std::array<const View*, 4> views = {&a, b, addend, &out};
  int outer_axes = shape.rank - 2;
  int inner_axis = -1;
  int64_t batches = 1;
  for (; outer_axes > 0; --outer_axes) {
    const int axis = outer_axes - 1;
    if (shape[axis] == 1) continue;
    if (inner_axis < 0) inner_axis = axis;
    const auto continues = [&](const View* view) {
      return view == nullptr || view->layout.strides[axis] == batches * view->layout.strides[inner_axis];
    };
    if (!std::ranges::all_of(views, continues)) break;
    batches *= shape[axis];
  }
  const int64_t rows = shape[shape.rank - 2];
  const int64_t cols = shape[shape.rank - 1];
  const int64_t depth = a.layout.shape[shape.rank - 1];
  const bool out_overlaps_itself = MayOverlapItself(out.layout);
  const auto multiply = [&](int64_t begin, int64_t end) {
    for (int64_t outer = begin; outer < end; ++outer) {
      const auto batch_of = [&](const View* view) {
        if (view == nullptr || view->layout.shape.IsEmpty()) return Batch{};
        Batch batch = {Matrix::Of(*view),
                       inner_axis < 0 ? 0 : view->layout.strides[inner_axis] * SizeOf(view->dtype)};
        batch.first.data += BatchOffset(*view, outer_axes, outer);
        return batch;
      };
      Multiply({batches, rows, cols, depth, batch_of(&a), batch_of(b), batch_of(addend), batch_of(&out),
                options, make_b, outer * batches},
               out_overlaps_itself);
    }
  };
  if (outer_axes == 0) return multiply(0, 1);
  const int64_t count = shape.ElementCount() / (batches * rows * cols);
  if (count < 4 * ParallelWidth()) return multiply(0, count);
  ParallelFor(count, std::max<int64_t>(2 * kSmallestTask / (batches * rows * cols) / (depth + 16), 1),
              multiply);
}

}  // namespace

void Gemm(const View& out, const View& a, const View& b, const View* addend, const GemmOptions& options) {
  FOOTHILL_DCHECK(!out.layout.shape.IsEmpty() &&
                  (addend == nullptr || addend->layout.shape == out.layout.shape));
  MultiplyBatches(out, a, &b, nullptr, addend, options);
}

void SumOfProducts(const View& out, const View& a, const View& b, const View* addend, GemmOptions options) {
  FOOTHILL_DCHECK(out.layout.shape.rank == 2 && a.layout.shape.rank == 3 && b.layout.shape.rank == 3);
  const Shape& shape = out.layout.shape;
  if (a.layout.shape.IsEmpty()) {
    return Gemm(out, {nullptr, a.dtype, {.shape = Shape::Of({shape[0], 0})}},
                {nullptr, b.dtype, {.shape = Shape::Of({0, shape[1]})}}, addend, options);
  }
  const auto matrix = [](const View& view, int64_t batch) {
    const Layout& layout = view.layout;
    return View{view.data + BatchOffset(view, 1, batch),
                view.dtype,
                {Shape::Of({layout.shape[1], layout.shape[2]}), {layout.strides[1], layout.strides[2]}}};
  };
  const Buffer buffer = AllocateBuffer(shape.ElementCount() * kFloatSize);
  const View sums = {buffer.get(), DType::kFloat32, Layout::Dense(shape)};
  for (int64_t batch = 0, last = a.layout.shape[0] - 1; batch <= last; ++batch) {
    Gemm(batch == last ? out : sums, matrix(a, batch), matrix(b, batch), addend, options);
    addend = &sums;
    options.beta = 1;
  }
}

void Gemm(const View& out, const View& a, BlockMaker b, const View* addend, const GemmOptions& options) {
  MultiplyBatches(out, a, nullptr, &b, addend, options);
}

}  // namespace foothill::compute
