// Products with so few rows that packing B would cost more than using it.
#include <algorithm>

#include "compute/gemm/gemm_problem.h"

namespace foothill::compute {
namespace {

constexpr int64_t kMaxThinCols = 4096;
// Of A, packed at a time. Cutting the depth breaks the streams in which B is read.
constexpr int64_t kThinFloats = 32 * kKiB;

// The last batch may be less deep than the others.
void MultiplyColumns(const Problem& problem, int64_t last_depth, const GemmKernels& kernels) {
  // With several tasks each, threads can make up for one that is held up. Dense rows are best read whole.
  const int64_t per_thread = problem.b.first.HasDenseRows() ? 1 : 4;
  const int64_t cols = PartSize(problem.cols, WantedTasks(problem, per_thread), kMaxThinCols, kFloatsPerLine);
  const int64_t chunk = RoundDown(kThinFloats / std::max<int64_t>(problem.rows, 2), kMaxLanes);
  const int64_t a_stride = PaddedStride(std::min(problem.depth, chunk));
  const int64_t sums_stride = PaddedStride(cols);
  const Rounding rounding = problem.options.rounding;
  ForEachTask(problem, problem.rows, cols, problem.rows * (a_stride + sums_stride),
              [&](const Submatrix& task, float* a) {
                float* sums = a + task.rows * a_stride;
                std::fill_n(sums, task.rows * sums_stride, 0.0F);
                const int64_t end = task.batch + 1 < problem.batches ? problem.depth : last_depth;
                for (int64_t start = 0; start < end; start += chunk) {
                  const int64_t depth = std::min(chunk, end - start);
                  kernels.pack({a, a_stride, kernels.panel_cols}, problem.a[task.batch].From(0, start),
                               rounding, task.rows, depth);
                  kernels.multiply_thin({a, a_stride, problem.b[task.batch].From(start, task.col), rounding,
                                         sums, sums_stride, task.rows, task.cols, depth});
                }
                kernels.finish(sums, sums_stride, task.rows, task.cols,
                               problem.EpilogueOf(task.batch).From(0, task.col));
              });
}

}  // namespace

// Threads read B fastest if each has one stretch of its memory. Where sharing out the columns would not give
// that, slices of the depth are multiplied as a batch and then added in order.
void MultiplyThin(const Problem& problem, const GemmKernels& kernels) {
  constexpr int64_t kMaxSlices = 8;
  const int64_t sums = problem.rows * problem.cols;
  const bool gains = problem.batches == 1 &&
                     (problem.b.first.HasDenseRows() || problem.cols <= kFloatsPerLine) &&
                     problem.depth >= 1024 && problem.depth >= 8 * kSmallestTask / sums &&
                     sums <= kMaxPartialSums / kMaxSlices;
  if (!gains) return MultiplyColumns(problem, problem.depth, kernels);
  Problem sliced = problem;
  sliced.depth = std::max<int64_t>(PartSize(problem.depth, kMaxSlices, problem.depth, kMaxLanes), 512);
  sliced.batches = CeilDiv(problem.depth, sliced.depth);
  const Buffer buffer = AllocateBuffer(sliced.batches * sums * kFloatSize);
  sliced.a.stride = sliced.depth * problem.a.first.col_stride;
  sliced.b.stride = sliced.depth * problem.b.first.row_stride;
  sliced.addend = {};
  sliced.out = {{{buffer.get(), problem.cols * kFloatSize, kFloatSize}, DType::kFloat32}, sums * kFloatSize};
  sliced.options.alpha = 1;
  MultiplyColumns(sliced, problem.depth - (sliced.batches - 1) * sliced.depth, kernels);
  auto* total = reinterpret_cast<float*>(buffer.get());
  for (int64_t slice = 1; slice < sliced.batches; ++slice) {
    for (int64_t index = 0; index < sums; ++index) total[index] += total[slice * sums + index];
  }
  kernels.finish(total, problem.cols, problem.rows, problem.cols, problem.EpilogueOf(0));
}

}  // namespace foothill::compute
