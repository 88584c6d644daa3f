// A product is cut into independent tasks, each a block of the output, so that threads never wait for each
// other. Every element is summed in an order that depends on the shapes and strides alone.
//
// The blocked path keeps a block of B in the second-level cache, as panels, and passes strips of kTileRows
// rows of A over it. Packing widens and rounds; an operand that needs neither is used where it lies if that
// is as fast. The thin path serves products with so few rows that packing B would cost more than using it.
#include "compute/gemm.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/buffer.h"
#include "base/host.h"
#include "base/integer.h"
#include "base/overlap.h"
#include "base/thread_pool.h"
#include "compute/kernels.h"

namespace foothill::compute {
namespace {

// Of A, packed at a time: a multiple of kTileRows and of the blocks in which a transposed A is gathered.
constexpr int64_t kPackedRows = 24;
constexpr int64_t kMaxBlockCols = 1024;
// Bounds the scratch for partial sums.
constexpr int64_t kMaxPartialSums = 768 * kKiB;
// A B this small stays in the first-level cache without packing.
constexpr int64_t kSmallBBytes = 16 * kKiB;

constexpr int64_t kMaxThinRows = 8;
constexpr int64_t kMaxThinCols = 4096;
// Of A, packed at a time. Cutting the depth breaks the streams in which B is read.
constexpr int64_t kThinFloats = 32 * kKiB;

// Multiply-adds; fewer are not worth handing to another thread.
constexpr int64_t kSmallestTask = 128 * kKiB;

struct Batch {
  Matrix first;
  int64_t stride;

  Matrix operator[](int64_t index) const {
    return {{first.data + index * stride, first.row_stride, first.col_stride}, first.dtype};
  }
};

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
int64_t PartSize(int64_t extent, int64_t parts, int64_t limit, int64_t unit) {
  parts = std::max(parts, CeilDiv(extent, std::max(RoundDown(limit, unit), unit)));
  return RoundUp(CeilDiv(extent, parts), unit);
}

// How many tasks each batch should give, so that every thread gets `per_thread`.
int64_t WantedTasks(const Problem& problem, int64_t per_thread) {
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

// The last batch may be less deep than the others.
void MultiplyThin(const Problem& problem, int64_t last_depth, const GemmKernels& kernels) {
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

// Threads read B fastest if each has one stretch of its memory. Where sharing out the columns would not give
// that, slices of the depth are multiplied as a batch and then added in order.
void MultiplyThin(const Problem& problem, const GemmKernels& kernels) {
  constexpr int64_t kMaxSlices = 8;
  const int64_t sums = problem.rows * problem.cols;
  const bool gains = problem.batches == 1 &&
                     (problem.b.first.HasDenseRows() || problem.cols <= kFloatsPerLine) &&
                     problem.depth >= 1024 && problem.depth >= 8 * kSmallestTask / sums &&
                     sums <= kMaxPartialSums / kMaxSlices;
  if (!gains) return MultiplyThin(problem, problem.depth, kernels);
  Problem sliced = problem;
  sliced.depth = std::max<int64_t>(PartSize(problem.depth, kMaxSlices, problem.depth, kMaxLanes), 512);
  sliced.batches = CeilDiv(problem.depth, sliced.depth);
  const Buffer buffer = AllocateBuffer(sliced.batches * sums * kFloatSize);
  sliced.a.stride = sliced.depth * problem.a.first.col_stride;
  sliced.b.stride = sliced.depth * problem.b.first.row_stride;
  sliced.addend = {};
  sliced.out = {{{buffer.get(), problem.cols * kFloatSize, kFloatSize}, DType::kFloat32}, sums * kFloatSize};
  sliced.options.alpha = 1;
  MultiplyThin(sliced, problem.depth - (sliced.batches - 1) * sliced.depth, kernels);
  auto* total = reinterpret_cast<float*>(buffer.get());
  for (int64_t slice = 1; slice < sliced.batches; ++slice) {
    for (int64_t index = 0; index < sums; ++index) total[index] += total[slice * sums + index];
  }
  kernels.finish(total, problem.cols, problem.rows, problem.cols, problem.EpilogueOf(0));
}

class BlockedProduct {
 public:
  BlockedProduct(const Problem& problem, const GemmKernels& kernels, bool out_overlaps_itself)
      : problem_(problem),
        kernels_(kernels),
        depth_(PartSize(std::max<int64_t>(problem.depth, 1), 1, kernels.block_depth, 8)),
        a_stride_(PaddedStride(depth_)) {
    const bool unrounded = problem.options.rounding == Rounding::kNone;
    packs_a_ = !unrounded || !problem.a.first.IsPlainFloat();
    packs_b_ = !unrounded || problem.make_b != nullptr || !problem.b.first.IsPlainFloat() ||
               problem.cols % kernels.lanes != 0 ||
               std::abs(problem.b.first.row_stride) > kSmallBBytes / depth_;
    has_own_sums_ = problem.depth > depth_ && (!problem.out.first.IsPlainFloat() || out_overlaps_itself);
    ChooseTaskShape();
  }

  void Execute() const {
    const int64_t sums = has_own_sums_ ? rows_ * PaddedStride(cols_) : 0;
    ForEachTask(problem_, rows_, cols_, depth_ * cols_ + kPackedRows * a_stride_ + sums,
                [&](const Submatrix& task, float* scratch) { Run(task, scratch); });
  }

 private:
  // Cutting the columns costs another pass over A, and cutting the rows another packing of B.
  void ChooseTaskShape() {
    // The rest of the cache is for A and the output as they pass through.
    const int64_t level2 = HostCaches().level2;
    const int64_t b_bytes = level2 >= int64_t{kMiB} ? level2 / 5 * 3 : level2 / 2;
    const int64_t fitting = std::min(b_bytes / (depth_ * kFloatSize), kMaxBlockCols);
    cols_ = PartSize(problem_.cols, 1, fitting, kernels_.panel_cols);
    rows_ = PartSize(problem_.rows, 1, has_own_sums_ ? kMaxPartialSums / cols_ : problem_.rows, kTileRows);
    int64_t row_parts = CeilDiv(problem_.rows, rows_);
    int64_t col_parts = CeilDiv(problem_.cols, cols_);
    const int64_t wanted = WantedTasks(problem_, 1);
    const int64_t threads = ParallelWidth();
    const auto is_balanced = [&] {
      const int64_t tasks = problem_.batches * row_parts * col_parts;
      return row_parts * col_parts >= wanted &&
             (wanted == 1 || 8 * (RoundUp(tasks, threads) - tasks) <= tasks);
    };
    while (!is_balanced() && (rows_ > kTileRows || cols_ > kernels_.panel_cols)) {
      if (cols_ > kernels_.panel_cols && (2 * cols_ >= rows_ || rows_ == kTileRows)) {
        cols_ = PartSize(problem_.cols, ++col_parts, cols_, kernels_.panel_cols);
      } else {
        rows_ = PartSize(problem_.rows, ++row_parts, rows_, kTileRows);
      }
    }
  }

  void Run(const Submatrix& task, float* scratch) const {
    float* packed_a = scratch + depth_ * cols_;
    const Matrix a = problem_.a[task.batch].From(task.row, 0);
    const Epilogue whole = problem_.EpilogueOf(task.batch).From(task.row, task.col);
    const Matrix own_sums = FloatMatrix(packed_a + kPackedRows * a_stride_, PaddedStride(cols_));
    const Matrix& sums = has_own_sums_ ? own_sums : whole.out;
    int64_t start = 0;
    do {
      const int64_t depth = std::min(depth_, problem_.depth - start);
      const bool is_first = start == 0;
      const bool is_last = start + depth == problem_.depth;
      const Epilogue epilogue = {whole.alpha, is_first ? whole.beta : 1, is_first ? whole.addend : sums,
                                 is_last ? whole.out : sums};
      const Panels panels = PanelsOf({task.batch, start, depth, task.col, task.cols}, scratch);
      MultiplyRows(a.From(0, start), {nullptr, 0, panels, task.rows, task.cols, depth, {}}, epilogue,
                   packed_a);
      start += depth;
    } while (start < problem_.depth);
  }

  Panels PanelsOf(Submatrix block, float* scratch) const {
    const Matrix b = problem_.b[block.batch].From(block.row, block.col);
    if (!packs_b_) return {reinterpret_cast<float*>(b.data), b.row_stride / kFloatSize, kernels_.panel_cols};
    const Panels panels = {scratch, kernels_.panel_cols, block.rows * kernels_.panel_cols};
    if (problem_.make_b != nullptr) {
      block.batch += problem_.first_batch;
      (*problem_.make_b)(panels, block);
    } else {
      kernels_.pack(panels, b, problem_.options.rounding, block.rows, block.cols);
    }
    return panels;
  }

  void MultiplyRows(const Matrix& a, BlockProduct product, const Epilogue& epilogue, float* packed_a) const {
    const auto lookahead = [&](int64_t row) {
      return a.HasDenseRows() ? Lookahead{a.At(row, 0), a.row_stride, product.depth * a.col_stride}
                              : Lookahead{};
    };
    if (!packs_a_) {
      product.a = reinterpret_cast<const float*>(a.data);
      product.a_row_stride = a.row_stride / kFloatSize;
      product.next_a = lookahead(kTileRows);
      kernels_.multiply_block(product, epilogue);
      return;
    }
    product.a = packed_a;
    product.a_row_stride = a_stride_;
    for (int64_t row = 0, rows = product.rows; row < rows; row += kPackedRows) {
      product.rows = std::min(kPackedRows, rows - row);
      product.next_a = lookahead(row + kPackedRows);
      kernels_.pack({packed_a, a_stride_, kernels_.panel_cols}, a.From(row, 0), problem_.options.rounding,
                    product.rows, product.depth);
      kernels_.multiply_block(product, epilogue.From(row, 0));
    }
  }

  const Problem& problem_;
  const GemmKernels& kernels_;
  int64_t depth_;  // of a block
  int64_t a_stride_;
  int64_t rows_ = 0;  // of a task
  int64_t cols_ = 0;
  bool packs_a_;
  bool packs_b_;
  bool has_own_sums_;  // the output cannot hold the partial sums between blocks
};

void Multiply(Problem problem, bool out_overlaps_itself) {
  if (problem.depth == 0) {  // an empty sum is 0 whatever alpha is, and the factors may be null
    problem.options.alpha = 0;
    problem.make_b = nullptr;
  }
  const GemmKernels& kernels = ActiveKernels().gemm;
  if (problem.make_b != nullptr) return BlockedProduct(problem, kernels, out_overlaps_itself).Execute();
  problem.FoldBatches();
  const Problem transposed = problem.Transposed();
  if (problem.IsThin() || transposed.IsThin()) {
    MultiplyThin(problem.IsThin() ? problem : transposed, kernels);
    return;
  }
  const bool is_column_major = !problem.out.first.HasDenseRows() && transposed.out.first.HasDenseRows();
  BlockedProduct(is_column_major ? transposed : problem, kernels, out_overlaps_itself).Execute();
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
  MultiplyBatches(out, a, &b, nullptr, addend, options);
}

void SumOfProducts(const View& out, const View& a, const View& b, const View* addend, GemmOptions options) {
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
