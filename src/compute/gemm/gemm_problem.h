// A product is cut into independent tasks, each a block of the output, so that threads never wait for each
// other. Every element is summed in an order that depends on the shapes and strides alone.
#pragma once

#include <algorithm>
#include <utility>

#include "base/system/buffer.h"
#include "base/system/thread_pool.h"
#include "base/util/integer.h"
#include "compute/gemm/gemm_kernels.h"

namespace foothill::compute {

// Bounds the scratch for partial sums.
inline constexpr int64_t kMaxPartialSums = 768 * kKiB;
inline constexpr int64_t kMaxThinRows = 8;
// Multiply-adds; fewer are not worth handing to another thread.
inline constexpr int64_t kSmallestTask = 128 * kKiB;

struct Problem {
  int64_t batches;
  int64_t rows;
  int64_t cols;
  int64_t depth;
  Batch a;
  Batch b;
  Batch addend;
  Batch out;
  GemmOptions options;
  const BlockMaker* make_b = nullptr;  // takes the place of `b`
  int64_t first_batch = 0;             // as `make_b` numbers it

  // The same sums, as out^T = B^T @ A^T.
  Problem Transposed() const {
    const auto flip = [](const Batch& batch) { return Batch{batch.first.Transposed(), batch.stride}; };
    return {batches, cols, rows, depth, flip(b), flip(a), flip(addend), flip(out), options};
  }

  // With one B for all batches, the batches may be just more rows.
  void FoldBatches() {
    const auto continues = [&](const Batch& batch) {
      return rows == 1 || batch.stride == rows * batch.first.row_stride;
    };
    if (batches == 1 || b.stride != 0 || !continues(a) || !continues(addend) || !continues(out)) return;
    if (rows == 1) {
      for (Batch* batch : {&a, &addend, &out}) batch->first.row_stride = batch->stride;
    }
    rows *= std::exchange(batches, 1);
  }

  bool IsThin() const {
    const bool few_rows = rows <= 2 || (rows <= kMaxThinRows && cols * depth >= 32768);
    const bool along_rows = b.first.HasDenseRows() && cols >= kMaxLanes;
    const bool along_cols = b.first.Transposed().HasDenseRows() && depth >= 2 * kMaxLanes;
    return few_rows && (along_rows || along_cols);
  }

  Epilogue EpilogueOf(int64_t batch) const {
    return {options.alpha, options.beta, addend[batch], out[batch]};
  }
};

// The size of each of at least `parts` nearly equal parts: a multiple of `unit` that is at most `limit`.
inline int64_t PartSize(int64_t extent, int64_t parts, int64_t limit, int64_t unit) {
  parts = std::max(parts, CeilDiv(extent, std::max(RoundDown(limit, unit), unit)));
  return RoundUp(CeilDiv(extent, parts), unit);
}

// How many tasks each batch should give, so that every thread gets `per_thread`.
inline int64_t WantedTasks(const Problem& problem, int64_t per_thread) {
  const int64_t threads = ParallelWidth();
  if (threads == 1) return 1;
  const double work = static_cast<double>(problem.rows * problem.cols) * static_cast<double>(problem.depth);
  const auto wanted = static_cast<double>(CeilDiv(threads * per_thread, problem.batches));
  return static_cast<int64_t>(std::clamp(work / kSmallestTask, 1.0, wanted));
}

template <class RunTask>
void ForEachTask(const Problem& problem, int64_t rows, int64_t cols, int64_t scratch_floats,
                 const RunTask& run) {
  const int64_t col_parts = CeilDiv(problem.cols, cols);
  const int64_t count = problem.batches * CeilDiv(problem.rows, rows) * col_parts;
  const int64_t grain = std::max<int64_t>(2 * kSmallestTask / (rows * cols) / (problem.depth + 16), 1);
  ParallelFor(count, grain, [&](int64_t begin, int64_t end) {
    auto* scratch = reinterpret_cast<float*>(ThreadScratch(scratch_floats * kFloatSize));
    const int64_t per_batch = count / problem.batches;
    Submatrix task = {begin / per_batch, begin % per_batch / col_parts * rows, 0, begin % col_parts * cols,
                      0};
    for (int64_t index = begin; index < end; ++index) {
      task.rows = std::min(rows, problem.rows - task.row);
      task.cols = std::min(cols, problem.cols - task.col);
      run(task, scratch);
      task.col += cols;
      if (task.col < problem.cols) continue;
      task.col = 0;
      task.row += rows;
      if (task.row < problem.rows) continue;
      task.row = 0;
      ++task.batch;
    }
  });
}

// For a problem that IsThin.
void MultiplyThin(const Problem& problem, const GemmKernels& kernels);

void MultiplyBlocked(const Problem& problem, const GemmKernels& kernels, bool out_overlaps_itself);

}  // namespace foothill::compute
