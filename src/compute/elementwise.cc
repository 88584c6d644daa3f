#include "compute/elementwise.h"

#include <algorithm>

#include "base/buffer.h"
#include "base/host.h"
#include "base/integer.h"
#include "base/thread_pool.h"
#include "compute/kernels.h"
#include "compute/walk.h"

namespace foothill::compute {
namespace {

int64_t Tune(const char* name, int64_t fallback) {
  const char* v = getenv(name);
  return v ? atoll(v) : fallback;
}

// Shorter rows are gathered into one run, since a call for each would cost more than its work.
constexpr int64_t kShortRow = 64;
// A staged tile stays in the first-level cache, a transposed one in the second.
constexpr int64_t kStagedTileBytes = 8 * kKiB;
const int64_t kTransposedTileBytes = Tune("T_TB", 64) * kKiB;
const int64_t kTransposedRunBytes = Tune("T_RUN", 512);
// Of all operands together. Less is not worth handing to another thread.
const int64_t kSmallestTaskBytes = Tune("T_SM", 96) * kKiB;
const int64_t kLargestTaskBytes = Tune("T_LG", 2048) * kKiB;
const int64_t kBypass = Tune("T_BY", 0) * kMiB;

bool IsDense(const Plane& plane, int64_t size, int64_t rows, int64_t cols) {
  return (cols == 1 || plane.col_stride == size) && (rows == 1 || plane.row_stride == cols * size);
}

bool IsOneValue(const Plane& plane) { return plane.row_stride == 0 && plane.col_stride == 0; }

Plane DensePlane(std::byte* data, int64_t size, int64_t cols) { return {data, cols * size, size}; }

// Each row of each plane is dense, or for an input may be one value.
void RunRows(const Loop& loop, const Tile& tile, const Parameters* parameters, bool bypass_cache) {
  bool is_one_run = IsDense(tile.planes[0], SizeOf(loop.out), tile.rows, tile.cols);
  for (int input = 0; input < loop.input_count && tile.rows > 1; ++input) {
    const Plane& plane = tile.planes[input + 1];
    is_one_run =
        is_one_run && (IsOneValue(plane) || IsDense(plane, SizeOf(loop.in[input]), tile.rows, tile.cols));
  }
  Run run = {.out = nullptr,
             .in = {},
             .repeats = {},
             .count = is_one_run ? tile.rows * tile.cols : tile.cols,
             .parameters = parameters,
             .bypass_cache = bypass_cache};
  for (int64_t row = 0; row < (is_one_run ? 1 : tile.rows); ++row) {
    run.out = tile.planes[0].At(row, 0);
    for (int input = 0; input < loop.input_count; ++input) {
      const Plane& plane = tile.planes[input + 1];
      run.in[input] = plane.At(row, 0);
      run.repeats[input] = run.count > tile.cols ? IsOneValue(plane) : plane.col_stride == 0;
    }
    RunLoop(loop, run);
  }
}

void CastRows(Plane to, DType to_dtype, Plane from, DType from_dtype, int64_t rows, int64_t cols) {
  RunRows(CastLoop(to_dtype, from_dtype), {rows, cols, {to, from}}, nullptr, false);
}

// One Map call. A loop needs dense rows of its own dtypes; an operand that has not is staged through scratch.
class Mapping {
 public:
  Mapping(const Loop& loop, const View& out, std::span<const View> inputs, const Parameters& parameters)
      : loop_(loop),
        parameters_(parameters),
        walk_(out, inputs),
        element_count_(out.layout.shape.ElementCount()) {
    const Tile whole = walk_.FirstPlanes();
    gathers_rows_ = whole.rows > 1 && whole.cols < kShortRow;
    for (int index = 0; index <= loop.input_count; ++index) {
      Operand& operand = operands_[index];
      operand.dtype = index == 0 ? out.dtype : inputs[index - 1].dtype;
      operand.loop_dtype = index == 0 ? loop.out : loop.in[index - 1];
      operand.is_scattered = IsScattered(whole, index);
      is_staged_ = is_staged_ || operand.is_scattered || operand.dtype != operand.loop_dtype;
      widest_ = std::max({widest_, SizeOf(operand.dtype), SizeOf(operand.loop_dtype)});
      if (!IsOneValue(whole.planes[index])) bytes_per_element_ += SizeOf(operand.dtype);
    }
    const bool in_place =
        std::ranges::any_of(inputs, [&](const View& input) { return input.data == out.data; });
    bypass_cache_ = !in_place && !operands_[0].is_scattered && out.dtype == loop.out && OutgrowsCache();
    is_plain_copy_ = &loop == &CastLoop(out.dtype, out.dtype);
  }

  void Execute() const {
    const Tile whole = walk_.FirstPlanes();
    const int64_t task_elements = TaskElements();
    if (!is_staged_ && element_count_ <= task_elements && element_count_ == whole.rows * whole.cols) {
      RunRows(loop_, whole, &parameters_, false);
      return;
    }
    const bool transposes = is_staged_ && walk_.HasTransposedInput();
    const int64_t limit =
        !is_staged_ ? task_elements : (transposes ? kTransposedTileBytes : kStagedTileBytes) / widest_;
    const int64_t fewest_rows = transposes ? std::min(whole.rows, kTransposedRunBytes / widest_) : 1;
    const int64_t cols = std::min(whole.cols, RoundDown(limit / fewest_rows, kLoopBlock));
    const int64_t rows = std::min(whole.rows, limit / cols);
    ParallelFor(walk_.TileCount(rows, cols), std::max<int64_t>(task_elements / (rows * cols), 1),
                [&](int64_t begin, int64_t end) {
                  const Staging staging = is_staged_ ? MakeStaging(rows * cols) : Staging{};
                  walk_.VisitTiles(rows, cols, begin, end, [&](const Tile& tile) { RunTile(tile, staging); });
                  if (bypass_cache_) FenceBypassedStores();
                });
  }

 private:
  struct Operand {
    DType dtype;
    DType loop_dtype;
    bool is_scattered;  // it must be copied to or from dense rows
  };

  // A buffer for each operand in the loop's dtype, and one for an operand on its way to or from there.
  struct Staging {
    std::array<std::byte*, kMaxOperands> of_operand;
    std::byte* unconverted;
  };

  bool IsScattered(const Tile& whole, int index) const {
    const Plane& plane = whole.planes[index];
    const int64_t size = SizeOf(operands_[index].dtype);
    if (IsOneValue(plane)) return index == 0 && whole.cols > 1;
    if (gathers_rows_) return !IsDense(plane, size, whole.rows, whole.cols);
    return plane.col_stride != size && (index == 0 || plane.col_stride != 0);
  }

  // Stores that bypass the cache save reading each line first, but leave nothing there for the next operator.
  bool OutgrowsCache() const {
    return static_cast<double>(element_count_) * static_cast<double>(bytes_per_element_) >=
           static_cast<double>(kBypass ? kBypass : HostCaches().last_level);
  }

  // A few tasks per thread, so that a slow thread delays little.
  int64_t TaskElements() const {
    const int64_t bytes = std::max<int64_t>(bytes_per_element_, 1);
    if (element_count_ <= kSmallestTaskBytes / (kMaxOperands * kMaxElementSize))
      return element_count_ + kLoopBlock;
    const int64_t even_share = CeilDiv(element_count_, int64_t{2} * ParallelWidth());
    return RoundUp(std::clamp(even_share, kSmallestTaskBytes / bytes, kLargestTaskBytes / bytes), 1024);
  }

  Staging MakeStaging(int64_t tile_elements) const {
    // The odd size keeps the buffers in different sets of the cache.
    const int64_t size = RoundUp(tile_elements * widest_, 4096) + 576;
    Staging staging{};
    staging.unconverted = ThreadScratch((loop_.input_count + 2) * size);
    for (int index = 0; index <= loop_.input_count; ++index) {
      staging.of_operand[index] = staging.unconverted + (index + 1) * size;
    }
    return staging;
  }

  void RunTile(const Tile& tile, const Staging& staging) const {
    const Operand& out = operands_[0];
    const PlaneCopy copy_out = ActiveKernels().plane_copies[out.dtype];
    if (is_plain_copy_ && is_staged_ && !bypass_cache_) {
      copy_out(tile.planes[0], tile.planes[1], tile.rows, tile.cols);
      return;
    }
    Tile staged = tile;
    for (int index = 1; index <= loop_.input_count; ++index)
      staged.planes[index] = StageInput(tile, index, staging);
    const bool converts = out.dtype != out.loop_dtype;
    if (converts || out.is_scattered) {
      staged.planes[0] = DensePlane(staging.of_operand[0], SizeOf(out.loop_dtype), tile.cols);
    }
    RunRows(loop_, staged, &parameters_, bypass_cache_);
    Plane result = staged.planes[0];
    if (converts) {
      result =
          out.is_scattered ? DensePlane(staging.unconverted, SizeOf(out.dtype), tile.cols) : tile.planes[0];
      CastRows(result, out.dtype, staged.planes[0], out.loop_dtype, tile.rows, tile.cols);
    }
    if (out.is_scattered) copy_out(tile.planes[0], result, tile.rows, tile.cols);
  }

  Plane StageInput(const Tile& tile, int index, const Staging& staging) const {
    const Operand& input = operands_[index];
    const bool converts = input.dtype != input.loop_dtype;
    Plane plane = tile.planes[index];
    if (!input.is_scattered && !converts) return plane;
    // What repeats is staged once, unless the tile is to become one run.
    const bool keeps_repeats = !gathers_rows_ || IsOneValue(plane);
    const bool one_row = keeps_repeats && plane.row_stride == 0;
    const bool one_col = keeps_repeats && plane.col_stride == 0;
    const int64_t rows = one_row ? 1 : tile.rows;
    const int64_t cols = one_col ? 1 : tile.cols;
    if (input.is_scattered || one_col) {
      const Plane gathered =
          DensePlane(converts ? staging.unconverted : staging.of_operand[index], SizeOf(input.dtype), cols);
      ActiveKernels().plane_copies[input.dtype](gathered, plane, rows, cols);
      plane = gathered;
    }
    if (converts) {
      const Plane converted = DensePlane(staging.of_operand[index], SizeOf(input.loop_dtype), cols);
      CastRows(converted, input.loop_dtype, plane, input.dtype, rows, cols);
      plane = converted;
    }
    return {plane.data, one_row ? 0 : plane.row_stride, one_col ? 0 : plane.col_stride};
  }

  const Loop& loop_;
  const Parameters& parameters_;
  Walk walk_;
  int64_t element_count_;
  std::array<Operand, kMaxOperands> operands_{};
  int64_t widest_ = 1;
  int64_t bytes_per_element_ = 0;
  bool gathers_rows_;
  bool is_staged_ = false;
  bool bypass_cache_;
  bool is_plain_copy_;
};

constexpr Parameters kNoParameters{};

}  // namespace

void Map(const Loop& loop, const View& out, std::span<const View> inputs, const Parameters& parameters) {
  Mapping(loop, out, inputs, parameters).Execute();
}

void Copy(const View& out, const View& in) {
  if (out.data == in.data && out.dtype == in.dtype && out.layout == in.layout) return;
  Map(CastLoop(out.dtype, in.dtype), out, {&in, 1}, kNoParameters);
}

void Fill(const View& out, const Scalar& value) {
  const Scalar converted = value.To(out.dtype);
  Copy(out, RepeatedView(converted, out.layout.shape));
}

View RepeatedView(const Scalar& value, const Shape& shape) {
  return {const_cast<std::byte*>(value.data()), value.dtype(), {.shape = shape}};
}

}  // namespace foothill::compute
