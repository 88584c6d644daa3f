// Keeps a block of B in the second-level cache, as panels, and passes strips of kTileRows rows of A over it.
// Packing widens and rounds; an operand that needs neither is used where it lies if that is as fast.
#include <algorithm>

#include "base/system/host.h"
#include "compute/gemm/gemm_problem.h"

namespace foothill::compute {
namespace {

// Of A, packed at a time: a multiple of kTileRows and of the blocks in which a transposed A is gathered.
constexpr int64_t kPackedRows = 24;
constexpr int64_t kMaxBlockCols = 1024;
// A B this small stays in the first-level cache without packing.
constexpr int64_t kSmallBBytes = 16 * kKiB;

const PairKernels* PairsFor(const Problem& problem, const GemmKernels& kernels) {
  const bool has_pairs = problem.make_b == nullptr && problem.a.first.dtype == DType::kBFloat16 &&
                         problem.b.first.dtype == DType::kBFloat16;
  return has_pairs && HasQuickBFloat16Pairs() ? kernels.pairs : nullptr;
}

Lookahead LookaheadOf(const Matrix& a, int64_t row, int64_t depth) {
  return a.HasDenseRows() ? Lookahead{a.At(row, 0), a.row_stride, depth * a.col_stride} : Lookahead{};
}

class BlockedProduct {
 public:
  BlockedProduct(const Problem& problem, const GemmKernels& kernels, bool out_overlaps_itself)
      : problem_(problem),
        kernels_(kernels),
        pairs_(PairsFor(problem, kernels)),
        depth_(PartSize(std::max<int64_t>(problem.depth, 1), 1, kernels.block_depth * ValuesPerFloat(), 8)),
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
  int64_t ValuesPerFloat() const { return pairs_ != nullptr ? 2 : 1; }

  // Cutting the columns costs another pass over A, and cutting the rows another packing of B.
  void ChooseTaskShape() {
    // The rest of the cache is for A and the output as they pass through.
    const int64_t level2 = HostCaches().level2;
    const int64_t b_bytes = level2 >= int64_t{kMiB} ? level2 / 5 * 3 : level2 / 2;
    const int64_t fitting = std::min(b_bytes * ValuesPerFloat() / (depth_ * kFloatSize), kMaxBlockCols);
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
      const Submatrix b = {task.batch, start, depth, task.col, task.cols};
      const int64_t done = MultiplyPairs(a.From(0, start), task.rows, b, epilogue, scratch, packed_a);
      if (done < task.rows) {
        MultiplyRows(a.From(done, start),
                     {nullptr, 0, PanelsOf(b, scratch), task.rows - done, task.cols, depth, {}},
                     epilogue.From(done, 0), packed_a);
      }
      start += depth;
    } while (start < problem_.depth);
  }

  // Returns how many of the rows it has done. It stops at values so small that only floats are exact.
  int64_t MultiplyPairs(const Matrix& a, int64_t rows, const Submatrix& b, const Epilogue& epilogue,
                        float* scratch, float* packed_a) const {
    if (pairs_ == nullptr) return 0;
    const int64_t pair_count = CeilDiv(b.rows, 2);
    const Panels panels = {scratch, kernels_.panel_cols, pair_count * kernels_.panel_cols};
    const int b_exponent = pairs_->pack_b(panels, problem_.b[b.batch].From(b.row, b.col), b.rows, b.cols);
    for (int64_t row = 0; row < rows; row += kPackedRows) {
      const int64_t strip = std::min(kPackedRows, rows - row);
      const int a_exponent = pairs_->pack_a(packed_a, a_stride_, a.From(row, 0), strip, b.rows);
      if (!PairKernels::AreExact(a_exponent, b_exponent)) return row;
      pairs_->multiply_block(
          {packed_a, a_stride_, panels, strip, b.cols, pair_count, LookaheadOf(a, row + kPackedRows, b.rows)},
          epilogue.From(row, 0));
    }
    return rows;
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
    if (!packs_a_) {
      product.a = reinterpret_cast<const float*>(a.data);
      product.a_row_stride = a.row_stride / kFloatSize;
      product.next_a = LookaheadOf(a, kTileRows, product.depth);
      kernels_.multiply_block(product, epilogue);
      return;
    }
    product.a = packed_a;
    product.a_row_stride = a_stride_;
    for (int64_t row = 0, rows = product.rows; row < rows; row += kPackedRows) {
      product.rows = std::min(kPackedRows, rows - row);
      product.next_a = LookaheadOf(a, row + kPackedRows, product.depth);
      kernels_.pack({packed_a, a_stride_, kernels_.panel_cols}, a.From(row, 0), problem_.options.rounding,
                    product.rows, product.depth);
      kernels_.multiply_block(product, epilogue.From(row, 0));
    }
  }

  const Problem& problem_;
  const GemmKernels& kernels_;
  const PairKernels* pairs_;
  int64_t depth_;  // of a block
  int64_t a_stride_;
  int64_t rows_ = 0;  // of a task
  int64_t cols_ = 0;
  bool packs_a_;
  bool packs_b_;
  bool has_own_sums_;  // the output cannot hold the partial sums between blocks
};

}  // namespace

void MultiplyBlocked(const Problem& problem, const GemmKernels& kernels, bool out_overlaps_itself) {
  BlockedProduct(problem, kernels, out_overlaps_itself).Execute();
}

}  // namespace foothill::compute
