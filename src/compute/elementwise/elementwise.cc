#include "compute/elementwise/elementwise.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "base/debug/dcheck.h"
#include "base/system/buffer.h"
#include "base/system/host.h"
#include "base/system/thread_pool.h"
#include "base/util/integer.h"
#include "compute/core/kernels.h"
#include "compute/core/walk.h"
#include "compute/elementwise/loops.h"

namespace foothill::compute {
namespace {

// Shorter rows are gathered into one run, since a call for each would cost more than its work.
constexpr int64_t kShortRow = 256;
constexpr int64_t kRowPadding = 16;
// A staged tile stays in the first-level cache, a transposed one in the second.
constexpr int64_t kStagedTileBytes = 8 * kKiB;
int64_t TransposedTileBytes() { return std::clamp<int64_t>(HostCaches().level2 / 4, 128 * kKiB, 256 * kKiB); }
// How much of each column of a transposed input is read at a time.
constexpr int64_t kTransposedRunBytes = 256;
// Of all operands together. Less is not worth handing to another thread.
constexpr int64_t kSmallestTaskBytes = 96 * kKiB;
constexpr int64_t kLargestTaskBytes = 2 * kMiB;

bool IsDense(const Plane& plane, int64_t size, int64_t rows, int64_t cols) {
  return (cols == 1 || plane.col_stride == size) && (rows == 1 || plane.row_stride == cols * size);
}

bool IsOneValue(const Plane& plane) { return plane.row_stride == 0 && plane.col_stride == 0; }

// Long rows are padded, or a transpose would write them all into the same few sets of the cache.
Plane StagedPlane(std::byte* data, int64_t size, int64_t cols) {
  return {data, (cols < kShortRow ? cols : cols + kRowPadding) * size, size};
}

// What does not fill cache lines and blocks at either end of a row cannot bypass the cache, and would wait
// for its lines.
[[gnu::always_inline]] inline void FetchRaggedEnds(const Plane& out, int64_t row, int64_t cols) {
  const bool starts_line = reinterpret_cast<uintptr_t>(out.At(row, 0)) % kCacheLine == 0;
  if (starts_line && cols % kLoopBlock == 0) return;
  if (!starts_line) FetchAhead(out.At(row, 0), 0);
  FetchLinesAhead<2 * kCacheLine>(out.At(row, cols), -kCacheLine);
}

// Each row of each plane is dense, or for an input may be one value.
void RunRows(const Loop& loop, const Tile& tile, const Parameters* parameters, bool bypass_cache,
             uint8_t far_operands) {
  const Plane* inputs = tile.planes.data() + loop.output_count;
  bool is_one_run = IsDense(tile.planes[0], SizeOf(loop.out), tile.rows, tile.cols);
  for (int output = 1; output < loop.output_count; ++output)
    is_one_run = is_one_run && IsDense(tile.planes[output], SizeOf(loop.out), tile.rows, tile.cols);
  for (int input = 0; input < loop.input_count && tile.rows > 1; ++input) {
    const Plane& plane = inputs[input];
    is_one_run =
        is_one_run && (IsOneValue(plane) || IsDense(plane, SizeOf(loop.in[input]), tile.rows, tile.cols));
  }
  Run run;
  run.count = is_one_run ? tile.rows * tile.cols : tile.cols;
  run.parameters = parameters;
  run.bypass_cache = bypass_cache;
  run.far_operands = far_operands;
  for (int64_t row = 0; row < (is_one_run ? 1 : tile.rows); ++row) {
    if (bypass_cache && !is_one_run) FetchRaggedEnds(tile.planes[0], row + 2, tile.cols);
    run.out[0] = tile.planes[0].At(row, 0);
    for (int output = 1; output < loop.output_count; ++output)
      run.out[output] = tile.planes[output].At(row, 0);
    for (int input = 0; input < loop.input_count; ++input) {
      const Plane& plane = inputs[input];
      run.in[input] = plane.At(row, 0);
      run.repeats[input] = run.count > tile.cols ? IsOneValue(plane) : plane.col_stride == 0;
    }
    RunLoop(loop, run);
  }
}

void CastRows(Plane to, DType to_dtype, Plane from, DType from_dtype, int64_t rows, int64_t cols) {
  Tile tile;
  tile.rows = rows;
  tile.cols = cols;
  tile.planes[0] = to;
  tile.planes[1] = from;
  RunRows(CastLoop(to_dtype, from_dtype), tile, nullptr, false, 0);
}

// One Map call. A loop needs dense rows of its own dtypes; an operand that has not is staged through scratch.
class Mapping {
 public:
  Mapping(const Loop& loop, std::span<const View> outs, std::span<const View> inputs,
          const Parameters& parameters)
      : loop_(loop),
        parameters_(parameters),
        walk_(outs, inputs),
        element_count_(outs[0].layout.shape.ElementCount()),
        first_input_(loop.output_count),
        operand_count_(loop.output_count + loop.input_count) {
    const Tile whole = walk_.FirstPlanes();
    gathers_rows_ = whole.rows > 1 && whole.cols < kShortRow;
    for (int index = 0; index < operand_count_; ++index) {
      Operand& operand = operands_[index];
      operand.dtype = IsOutput(index) ? outs[index].dtype : inputs[index - first_input_].dtype;
      operand.loop_dtype = IsOutput(index) ? loop.out : loop.in[index - first_input_];
      operand.is_scattered = IsScattered(whole, index);
      is_staged_ = is_staged_ || operand.is_scattered || operand.dtype != operand.loop_dtype;
      widest_ = std::max({widest_, SizeOf(operand.dtype), SizeOf(operand.loop_dtype)});
      if (!IsOneValue(whole.planes[index])) bytes_per_element_ += SizeOf(operand.dtype);
    }
    is_plain_copy_ = &loop == &CastLoop(outs[0].dtype, outs[0].dtype);
    if (IsFar(element_count_ * bytes_per_element_)) PlanTraffic(whole, outs[0], inputs);
  }

  void Execute() const {
    const Tile whole = walk_.FirstPlanes();
    const int64_t task_elements = TaskElements();
    if (!is_staged_ && element_count_ <= task_elements && element_count_ == whole.rows * whole.cols) {
      RunRows(loop_, whole, &parameters_, false, 0);
      return;
    }
    const bool transposes = is_staged_ && walk_.HasTransposedInput();
    const int64_t limit =
        !is_staged_ ? task_elements : (transposes ? TransposedTileBytes() : kStagedTileBytes) / widest_;
    const int64_t fewest_rows = transposes ? std::min(whole.rows, kTransposedRunBytes / widest_) : 1;
    const int64_t cols = std::min(whole.cols, RoundDown(limit / fewest_rows, kLoopBlock));
    // Rows that are gathered into one run make whole blocks, which start where cache lines do.
    const int64_t row_unit = gathers_rows_ ? kLoopBlock / std::gcd(cols, kLoopBlock) : 1;
    const int64_t rows =
        std::min(whole.rows, limit / cols >= row_unit ? RoundDown(limit / cols, row_unit) : limit / cols);
    ParallelFor(walk_.TileCount(rows, cols), std::max<int64_t>(task_elements / (rows * cols), 1),
                [&](int64_t begin, int64_t end) {
                  Staging staging = is_staged_ ? MakeStaging(rows * (cols + kRowPadding)) : Staging{};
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
    // What each input's buffer holds. A broadcast input is often the same for tile after tile.
    struct Held {
      const std::byte* source;
      int64_t rows;
      int64_t cols;
      bool operator==(const Held&) const = default;
    };
    std::array<Held, kMaxOperands> held;
  };

  bool IsOutput(int index) const { return index < first_input_; }

  bool IsScattered(const Tile& whole, int index) const {
    const Plane& plane = whole.planes[index];
    const int64_t size = SizeOf(operands_[index].dtype);
    if (IsOneValue(plane)) return IsOutput(index) && whole.cols > 1;
    if (gathers_rows_) return !IsDense(plane, size, whole.rows, whole.cols);
    return plane.col_stride != size && (IsOutput(index) || plane.col_stride != 0);
  }

  void PlanTraffic(const Tile& whole, const View& out, std::span<const View> inputs) {
    const auto is_streamed = [&](int index) {
      const Operand& operand = operands_[index];
      return !operand.is_scattered && operand.dtype == operand.loop_dtype &&
             IsDense(whole.planes[index], SizeOf(operand.dtype), whole.rows, whole.cols);
    };
    const bool in_place =
        std::ranges::any_of(inputs, [&](const View& input) { return input.data == out.data; });
    int64_t bytes = element_count_ * SizeOf(out.dtype);
    for (const View& input : inputs)
      bytes += input.layout.WithoutRepeats().shape.ElementCount() * SizeOf(input.dtype);
    bypass_cache_ = !in_place && loop_.output_count == 1 && !operands_[0].is_scattered &&
                    out.dtype == loop_.out && OutgrowsCache(bytes);
    // A transposition takes short pieces of many rows, so what follows a piece is not needed next.
    if (is_staged_ && walk_.HasTransposedInput()) return;
    if (!in_place && is_streamed(0)) far_operands_ = kFarOutput;
    for (int input = 0; input < loop_.input_count; ++input) {
      if (is_streamed(first_input_ + input)) far_operands_ |= FarInput(input);
    }
  }

  // A few tasks per thread, so that a slow thread delays little.
  int64_t TaskElements() const {
    const int64_t bytes = std::max<int64_t>(bytes_per_element_, 1);
    if (element_count_ * bytes <= kSmallestTaskBytes) return element_count_ + kLoopBlock;
    const int64_t even_share = CeilDiv(element_count_, int64_t{2} * ParallelWidth());
    return RoundUp(std::clamp(even_share, kSmallestTaskBytes / bytes, kLargestTaskBytes / bytes), 1024);
  }

  Staging MakeStaging(int64_t tile_elements) const {
    // The odd size keeps the buffers in different sets of the cache.
    const int64_t size = RoundUp(tile_elements * widest_, 4096) + 576;
    Staging staging{};
    staging.unconverted = ThreadScratch((operand_count_ + 1) * size);
    for (int index = 0; index < operand_count_; ++index) {
      staging.of_operand[index] = staging.unconverted + (index + 1) * size;
    }
    return staging;
  }

  void RunTile(const Tile& tile, Staging& staging) const {
    if (is_plain_copy_ && is_staged_ && !bypass_cache_) {
      ActiveKernels().plane_copies[loop_.out](tile.planes[0], tile.planes[1], tile.rows, tile.cols);
      return;
    }
    Tile staged;
    staged.rows = tile.rows;
    staged.cols = tile.cols;
    for (int index = 0; index < operand_count_; ++index)
      staged.planes[index] =
          IsOutput(index) ? OutputPlane(tile, index, staging) : StageInput(tile, index, staging);
    RunRows(loop_, staged, &parameters_, bypass_cache_, far_operands_);
    for (int index = 0; index < first_input_; ++index) Unstage(tile, index, staged.planes[index], staging);
  }

  // Where the loop writes.
  Plane OutputPlane(const Tile& tile, int index, const Staging& staging) const {
    const Operand& out = operands_[index];
    if (out.dtype == out.loop_dtype && !out.is_scattered) return tile.planes[index];
    return StagedPlane(staging.of_operand[index], SizeOf(out.loop_dtype), tile.cols);
  }

  void Unstage(const Tile& tile, int index, Plane result, const Staging& staging) const {
    const Operand& out = operands_[index];
    if (out.dtype != out.loop_dtype) {
      const Plane converted = out.is_scattered
                                  ? StagedPlane(staging.unconverted, SizeOf(out.dtype), tile.cols)
                                  : tile.planes[index];
      CastRows(converted, out.dtype, result, out.loop_dtype, tile.rows, tile.cols);
      result = converted;
    }
    if (out.is_scattered)
      ActiveKernels().plane_copies[out.dtype](tile.planes[index], result, tile.rows, tile.cols);
  }

  Plane StageInput(const Tile& tile, int index, Staging& staging) const {
    const Operand& input = operands_[index];
    const bool converts = input.dtype != input.loop_dtype;
    Plane plane = tile.planes[index];
    if (!input.is_scattered && !converts) return plane;
    // What repeats is staged once, unless the tile is to become one run.
    const bool keeps_repeats = !gathers_rows_ || IsOneValue(plane);
    const bool one_row = keeps_repeats && plane.row_stride == 0;
    const bool one_col = keeps_repeats && plane.col_stride == 0;
    const Staging::Held wanted = {plane.data, one_row ? 1 : tile.rows, one_col ? 1 : tile.cols};
    const Plane staged = StagedPlane(staging.of_operand[index], SizeOf(input.loop_dtype), wanted.cols);
    if (std::exchange(staging.held[index], wanted) != wanted) {
      if (input.is_scattered || one_col) {
        const Plane gathered =
            converts ? StagedPlane(staging.unconverted, SizeOf(input.dtype), wanted.cols) : staged;
        ActiveKernels().plane_copies[input.dtype](gathered, plane, wanted.rows, wanted.cols);
        plane = gathered;
      }
      if (converts) CastRows(staged, input.loop_dtype, plane, input.dtype, wanted.rows, wanted.cols);
    }
    return {staged.data, one_row ? 0 : staged.row_stride, one_col ? 0 : staged.col_stride};
  }

  const Loop& loop_;
  const Parameters& parameters_;
  Walk walk_;
  int64_t element_count_;
  int first_input_;
  int operand_count_;
  std::array<Operand, kMaxOperands> operands_;
  int64_t widest_ = 1;
  int64_t bytes_per_element_ = 0;
  bool gathers_rows_;
  bool is_staged_ = false;
  bool bypass_cache_ = false;
  uint8_t far_operands_ = 0;
  bool is_plain_copy_;
};

// The commonest call is too small for threads, and has dense operands of the loop's own dtypes. Setting up a
// walk would take longer than its work. False if this call is another.
bool TryAsOneRun(const Loop& loop, const View& out, std::span<const View> inputs,
                 const Parameters& parameters) {
  const Shape& shape = out.layout.shape;
  Run run;
  run.count = 1;
  for (int axis = shape.rank - 1; axis >= 0; --axis) {
    if (shape[axis] == 1) continue;
    if (out.layout.strides[axis] != run.count) return false;
    for (const View& input : inputs) {
      if (input.layout.strides[axis] != run.count) return false;
    }
    run.count *= shape[axis];
  }
  int64_t bytes_per_element = SizeOf(out.dtype);
  for (size_t index = 0; index < inputs.size(); ++index) {
    if (inputs[index].dtype != loop.in[index]) return false;
    bytes_per_element += SizeOf(inputs[index].dtype);
    run.in[index] = inputs[index].data;
  }
  if (out.dtype != loop.out || run.count * bytes_per_element > kSmallestTaskBytes) return false;
  run.out[0] = out.data;
  run.repeats = {};
  run.parameters = &parameters;
  run.bypass_cache = false;
  RunLoop(loop, run);
  return true;
}

constexpr Parameters kNoParameters{};

}  // namespace

void Map(const Loop& loop, std::span<const View> outs, std::span<const View> inputs,
         const Parameters& parameters) {
  FOOTHILL_DCHECK(std::ssize(outs) == loop.output_count && std::ssize(inputs) == loop.input_count);
  if (outs.size() == 1 && TryAsOneRun(loop, outs[0], inputs, parameters)) return;
  Mapping(loop, outs, inputs, parameters).Execute();
}

void Copy(const View& out, const View& in) {
  if (out.data == in.data && out.dtype == in.dtype && out.layout == in.layout) return;
  Map(CastLoop(out.dtype, in.dtype), {&out, 1}, {&in, 1}, kNoParameters);
}

void Fill(const View& out, const Scalar& value) {
  const Scalar converted = value.To(out.dtype);
  Copy(out, RepeatedView(converted, out.layout.shape));
}

void Saturate(const View& values) {
  if (!DTypeSet{DType::kFloat16, DType::kFloat32}.Has(values.dtype) || values.layout.shape.IsEmpty()) return;
  const float largest = values.dtype == DType::kFloat16 ? 65504 : std::numeric_limits<float>::max();
  const View once = {values.data, values.dtype, values.layout.WithoutRepeats()};
  Map(loops::NanToNum().uniform[DType::kFloat32], {&once, 1}, {&once, 1},
      {Scalar::Of(0.0F), Scalar::Of(largest), Scalar::Of(-largest)});
}

View RepeatedView(const Scalar& value, const Shape& shape) {
  return {const_cast<std::byte*>(value.data()), value.dtype(), {.shape = shape}};
}

}  // namespace foothill::compute
