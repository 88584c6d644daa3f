#include "compute/reduce/fold.h"

#include <algorithm>

#include "base/system/thread_pool.h"

namespace foothill::compute {
namespace {

// Shorter rows cost more to merge across lanes than to transpose.
constexpr int64_t kShortFoldedRow = 16;
constexpr int64_t kShortRowsPerBlock = 512;
// Fewer rows side by side leave most lanes idle.
constexpr int64_t kFewestSideBySide = 8;
// A staged tile stays in the first-level cache.
constexpr int64_t kTileElements = 4096;
// Rows that are read where they lie go in larger blocks, since setting one up costs as much as summing a
// thousand elements. Such a block stays in the second-level cache for a further fold.
constexpr int64_t kStreamedBlockElements = 32768;
constexpr int64_t kShallowestTile = 8;
// A tile ends with a run of elements this long, which saves gathering it.
constexpr int64_t kLongRun = 64;
// A chunk is worth a task, and far larger than the states that it leaves.
constexpr int64_t kChunkElements = 1 << 16;
constexpr int64_t kShallowestChunk = 512;
constexpr int64_t kMostChunks = 128;
// So many copies of a few rows side by side fill whole vectors.
constexpr int64_t kPacking = 16;
constexpr int64_t kMostPackedRows = 63;

int64_t TileDepth(int64_t results) { return RoundUp(CeilDiv(kTileElements, results), kShallowestTile); }

const FoldKernel& MergerOf(const FoldKernel& kernel) {
  return ActiveFoldKernels()[kernel.state][kernel.merge];
}

int64_t ChunkDepth(const RowWindow& block) {
  return RoundUp(std::max(kChunkElements / block.rows, block.cols / kMostChunks), kShallowestChunk);
}

int64_t RowsPerBlock(const RowMatrix& x, DType dtype, bool side_by_side) {
  if (side_by_side) return x.cols.count() < kShortFoldedRow ? kShortRowsPerBlock : FoldBlock::kMostRows;
  const int64_t fewest = x.IsInterleaved() ? kFewestSideBySide : 1;
  const bool is_streamed = x.dtype == dtype && x.cols.stride() == SizeOf(dtype) &&
                           x.cols.run() == x.cols.count() && x.rows.run() == x.rows.count();
  const int64_t elements = is_streamed ? kStreamedBlockElements : kTileElements;
  return std::clamp(elements / std::max<int64_t>(x.cols.count(), 1), fewest, FoldBlock::kMostRows);
}

}  // namespace

void FoldBlock::ForEach(const RowMatrix& x, DType dtype, FunctionRef<void(FoldBlock&)> body) {
  const bool side_by_side =
      x.cols.count() < kShortFoldedRow || (x.IsInterleaved() && x.rows.run() >= kFewestSideBySide);
  const RowMatrix staged = side_by_side ? x.Transposed() : x;
  const RowBlocks blocks(x, RowsPerBlock(x, dtype, side_by_side));
  const auto run_blocks = [&](int64_t begin, int64_t end) {
    FoldBlock block(staged, dtype, side_by_side);
    for (int64_t index = begin; index < end; ++index) {
      block.window_ = blocks[index];
      body(block);
    }
  };
  const bool has_more_chunks = x.cols.count() / ChunkDepth(blocks[0]) > blocks.count();
  if (has_more_chunks) {
    run_blocks(0, blocks.count());
  } else {
    blocks.InParallel(run_blocks);
  }
}

void FoldBlock::Run(Fold fold, void* results, const void* operands) {
  const FoldKernel& kernel = ActiveFoldKernels()[dtype_][fold];
  if (kernel.state != DType::kFloat32) return FoldChunks(kernel, results, operands);
  alignas(64) float narrow[kMostRows];
  FoldChunks(kernel, narrow, nullptr);
  std::copy_n(narrow, rows(), static_cast<double*>(results));
}

void FoldBlock::FoldChunks(const FoldKernel& kernel, void* states, const void* operands) {
  const int64_t depth = ChunkDepth(window_);
  if (window_.cols <= depth) return FoldChunk(kernel, stage_, 0, window_.cols, states, operands);
  const int64_t chunks = CeilDiv(window_.cols, depth);
  const int64_t size = SizeOf(kernel.state);
  const int64_t pitch = RoundUp(rows() * size, 64);  // threads share no cache line
  GrowingBuffer buffer;
  const Plane partial = {buffer.Reserve(chunks * pitch), pitch, size};
  ParallelFor(chunks, 1, [&](int64_t chunk, int64_t /*end*/) {
    RowStage stage(staged_, dtype_);
    FoldChunk(kernel, stage, chunk * depth, std::min(window_.cols, (chunk + 1) * depth), partial.At(chunk, 0),
              operands);
  });
  const FoldKernel& merge = MergerOf(kernel);
  merge.start(states, rows());
  merge.across({partial, rows(), chunks, 0, states, nullptr});
}

int64_t FoldBlock::FoldPacked(const FoldKernel& kernel, int64_t begin, int64_t end, void* states) const {
  const MergedAxes& along = side_by_side_ ? staged_.rows : staged_.cols;
  const MergedAxes& across = side_by_side_ ? staged_.cols : staged_.rows;
  const int64_t size = SizeOf(staged_.dtype);
  const int64_t lines = (end - begin) / kPacking;
  if (rows() > kMostPackedRows || lines < kShallowestTile || across.stride() != size ||
      along.stride() != rows() * size || across.RestOfRun(window_.row) < rows() ||
      along.RestOfRun(begin) < end - begin) {
    return 0;
  }
  const int64_t width = kPacking * rows();
  RowMatrix packed = {staged_.data + across.Offset(window_.row) + along.Offset(begin), staged_.dtype, {}, {}};
  packed.rows.Append(lines, width * size);
  packed.cols.Append(width, size);
  RowStage stage(packed, dtype_);
  alignas(64) std::byte partial[kPacking * kMostPackedRows * sizeof(double)];
  kernel.start(partial, width);
  const int64_t deepest = TileDepth(width);
  for (int64_t line = 0; line < lines; line += deepest) {
    const int64_t depth = std::min(deepest, lines - line);
    kernel.across({stage.Read({line, 0, depth, width}), width, depth, 0, partial, nullptr});
  }
  const Plane partial_states = {partial, rows() * SizeOf(kernel.state), SizeOf(kernel.state)};
  MergerOf(kernel).across({partial_states, rows(), kPacking, 0, states, nullptr});
  return lines * kPacking;
}

void FoldBlock::FoldChunk(const FoldKernel& kernel, RowStage& stage, int64_t begin, int64_t end, void* states,
                          const void* operands) const {
  const MergedAxes& along = side_by_side_ ? staged_.rows : staged_.cols;
  const int64_t deepest = TileDepth(rows());
  kernel.start(states, rows());
  if (operands == nullptr) begin += FoldPacked(kernel, begin, end, states);
  for (int64_t position = begin, depth = 0; position < end; position += depth) {
    const auto tile = [&] {
      const RowWindow window = {window_.row, position, rows(), depth};
      return side_by_side_ ? window.Transposed() : window;
    };
    depth = end - position;
    if (along.run() >= kLongRun) depth = std::min(depth, along.RestOfRun(position));
    if (depth > deepest && !stage.IsInPlace(tile())) depth = deepest;
    const Plane elements = stage.Read(tile());
    (side_by_side_ ? kernel.across : kernel.along)({elements, rows(), depth, position, states, operands});
  }
}

}  // namespace foothill::compute
