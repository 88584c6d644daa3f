// libascendcl: the Matmul object. Its work is done at once, by the core that asks for it.
#include "ascendc/api/instruction.h"
#include "ascendc/cube_product.h"
#include "base/settings.h"
#include "base/system/buffer.h"
#include "base/types/overlap.h"
#include "compute/elementwise/elementwise.h"
#include "foothill/ascendc/matmul_abi.h"

namespace foothill::abi {

using namespace ascendc;

namespace {

// Of the results that are converted or added atomically at a time.
constexpr int64_t kPanel = 256;

// A matrix that has passed the checks.
struct Placed {
  const MatmulOperand& operand;
  const char* role;
  View view;
};

Placed Checked(Core& core, const char* role, const MatmulOperand& operand, int64_t rows, int64_t cols,
               int64_t pitch, bool writes) {
  const auto [lines, length] = operand.is_transposed ? std::pair(cols, rows) : std::pair(rows, cols);
  const DType dtype = DTypeOf(operand.type);
  if (operand.data == nullptr) core.Fault("{} is null, or has not been set", role);
  if (lines > 1 && length > pitch)
    core.Fault("the rows of {} have {} elements, but its original shape has them {} apart; see SetOrgShape",
               role, length, pitch);
  const uint64_t size =
      lines > 0 && length > 0 ? static_cast<uint64_t>((lines - 1) * pitch + length) * SizeOf(dtype) : 0;
  if (operand.is_local) {
    core.CheckLocal(role, {operand.data, operand.anchor}, size, writes);
  } else {
    core.CheckGlobal(role, {operand.data, operand.anchor}, size, writes);
  }
  return {operand, role, MatrixAt(operand.data, dtype, rows, cols, pitch, operand.is_transposed)};
}

void AddBytes(Use& use, const View& matrix, bool is_transposed) {
  const int lines = is_transposed ? 1 : 0;
  const int64_t size = SizeOf(matrix.dtype);
  const int64_t length = matrix.layout.shape[1 - lines] * size;
  const bool repeats = matrix.layout.strides[lines] == 0;
  use.AddRows(reinterpret_cast<const uint8_t*>(matrix.data),
              repeats ? std::min<int64_t>(1, matrix.layout.shape[lines]) : matrix.layout.shape[lines], length,
              repeats ? length : matrix.layout.strides[lines] * size);
}

void DescribeRead(Operation& operation, const Placed& matrix, bool feeds_result) {
  const MatmulOperand& operand = matrix.operand;
  Use& use = operand.is_local ? operation.Reads(matrix.role, Local{operand.data, operand.anchor}, false)
                              : operation.Reads(matrix.role, Global{operand.data, operand.anchor});
  use.feeds_result = feeds_result;
  AddBytes(use, matrix.view, operand.is_transposed);
}

void DescribeWrite(Operation& operation, const Placed& matrix, bool is_atomic) {
  const MatmulOperand& operand = matrix.operand;
  Use& use = operand.is_local ? operation.Writes(Local{operand.data, operand.anchor})
                              : operation.Writes(Global{operand.data, operand.anchor});
  use.element_size = matrix.view.layout.shape[1] * SizeOf(matrix.view.dtype);
  operation.is_atomic = is_atomic;
  AddBytes(use, matrix.view, false);
}

// To observers, the cube is a pipe of the core that asks. A request follows that core's copies out, and its
// end is like a buffer that passes through a queue.
void PublishHandOver(Core& core, const MatmulState& state, QueueStep step, Route route) {
  core.Publish(&BlockObserver::OnQueue, step,
               Local{nullptr, reinterpret_cast<uint8_t*>(const_cast<MatmulState*>(&state)) +
                                  static_cast<int>(route.from)},
               route);
}

void PublishOrder(Core& core, const MatmulState& state, Route route) {
  for (const QueueStep step : {QueueStep::kEnqueue, QueueStep::kDequeue})
    PublishHandOver(core, state, step, route);
}

template <class Describe>
void PublishRequest(Core& core, const MatmulState& state, bool waits, const Describe& describe) {
  for (const Pipe before : {Pipe::kScalar, Pipe::kMte3}) PublishOrder(core, state, {before, Pipe::kCube});
  core.PublishOperation(Pipe::kCube, describe);
  PublishHandOver(core, state, QueueStep::kEnqueue, {Pipe::kCube, Pipe::kScalar});
  if (waits) PublishHandOver(core, state, QueueStep::kDequeue, {Pipe::kCube, Pipe::kScalar});
}

Core& ExecutingOn(const char* name, const MatmulState& state) {
  Core& core = Core::Executing(name);
  if (state.base_m == 0) core.Fault("the Matmul has no tiling: pass one to REGIST_MATMUL_OBJ or Init");
  if (state.m < 0 || state.n < 0 || state.k < 0)
    core.Fault("the shape is {} x {} x {}", state.m, state.n, state.k);
  return core;
}

// What is multiplied for some rows and columns of the result.
struct Factors {
  Factors(Core& core, const MatmulState& state)
      : a(Checked(core, "A", state.a, state.m, state.k,
                  state.a.is_transposed ? state.whole_m : state.whole_ka, false)),
        b(Checked(core, "B", state.b, state.k, state.n,
                  state.b.is_transposed ? state.whole_kb : state.whole_n, false)),
        rounding(state.rounds_to_hf32 ? compute::Rounding::kHFloat32 : compute::Rounding::kNone) {
    if (state.bias.data == nullptr) return;
    bias.emplace(Checked(core, "the bias", state.bias, 1, state.n, 0, false));
    bias->view.layout.shape.dims[0] = state.m;
  }

  Factors Part(int64_t row, int64_t rows, int64_t col, int64_t cols) const {
    Factors part = *this;
    part.a.view = PartOf(a.view, row, rows, 0, a.view.layout.shape[1]);
    part.b.view = PartOf(b.view, 0, b.view.layout.shape[0], col, cols);
    if (bias) part.bias->view = PartOf(bias->view, row, rows, col, cols);
    return part;
  }

  void Describe(Operation& operation, bool has_result) const {
    DescribeRead(operation, a, has_result && !a.operand.is_transposed);
    DescribeRead(operation, b, false);
    if (bias) DescribeRead(operation, *bias, false);
  }

  void MultiplyInto(const View& out) const {
    CubeProduct(out, a.view, b.view, bias ? &bias->view : nullptr, rounding);
  }

  Placed a;
  Placed b;
  std::optional<Placed> bias;
  compute::Rounding rounding;
};

Atomic AtomicOf(Core& core, const MatmulOperand& result, int mode) {
  if (mode < 0 || mode > 3)
    core.Fault("enAtomic is {}, but must be 0 for none, 1 to add, 2 for the maximum or 3 for the minimum",
               mode);
  if (mode != 0 && result.is_local) core.Fault("enAtomic needs a result in global memory");
  return static_cast<Atomic>(mode);
}

bool IsScaled(const MatmulState& state, const MatmulOperand& result) {
  return state.a.type == Type::kInt8 && result.type != Type::kInt32;
}

void CheckScale(Core& core, const MatmulState& state, const MatmulOperand& result) {
  if (IsScaled(state, result) && !state.has_scale)
    core.Fault("a half result of int8 factors needs SetQuantScalar");
}

// Dense sums become results.
void Store(const View& out, const View& sums, const float* scale, Atomic atomic) {
  if (scale == nullptr && atomic == Atomic::kNone) return compute::Copy(out, sums);
  const int64_t cols = out.layout.shape[1];
  const int64_t size = SizeOf(out.dtype);
  const Buffer floats = foothill::AllocateBuffer(cols * sizeof(float));
  const Buffer results = foothill::AllocateBuffer(cols * size);
  for (int64_t row = 0; row < out.layout.shape[0]; ++row) {
    const std::byte* values = sums.data + row * cols * SizeOf(sums.dtype);
    auto* const target = reinterpret_cast<uint8_t*>(out.data + row * out.layout.strides[0] * size);
    if (scale != nullptr) {
      ConvertRun(DType::kFloat32, floats.get(), sums.dtype, values, cols);
      for (float& value : std::span(reinterpret_cast<float*>(floats.get()), cols)) value *= *scale;
      values = floats.get();
    }
    ConvertRun(out.dtype, atomic == Atomic::kNone ? static_cast<void*>(target) : results.get(),
               scale != nullptr ? DType::kFloat32 : sums.dtype, values, cols);
    if (atomic != Atomic::kNone)
      CombineAtomically(atomic, out.dtype, target, reinterpret_cast<const uint8_t*>(results.get()),
                        cols * size);
  }
}

int64_t PitchOf(const MatmulState& state, const MatmulOperand& result, int64_t cols, bool is_packed) {
  if (!result.is_local && !is_packed) return state.result_pitch > 0 ? state.result_pitch : state.whole_n;
  return state.pads_result_rows ? RoundUp(cols, kBlockBytes / SizeOf(DTypeOf(result.type))) : cols;
}

struct Tile {
  int64_t row;
  int64_t rows;
  int64_t col;
  int64_t cols;
};

int64_t TileCountOf(const MatmulState& state) {
  return CeilDiv<int64_t>(state.m, state.base_m) * CeilDiv<int64_t>(state.n, state.base_n);
}

Tile TileAt(const MatmulState& state, int64_t index) {
  const int64_t down = CeilDiv<int64_t>(state.m, state.base_m);
  const int64_t across = CeilDiv<int64_t>(state.n, state.base_n);
  const int64_t row = (state.goes_across_first ? index / across : index % down) * state.base_m;
  const int64_t col = (state.goes_across_first ? index % across : index / down) * state.base_n;
  return {row, std::min<int64_t>(state.base_m, state.m - row), col,
          std::min<int64_t>(state.base_n, state.n - col)};
}

View SumsOf(Core& core, const MatmulState& state, const Tile& tile) {
  std::vector<uint32_t>& sums = core.cube_sums[&state];
  sums.resize(static_cast<size_t>(state.base_m) * state.base_n);
  return MatrixAt(sums.data(), SumTypeOf(DTypeOf(state.a.type)), tile.rows, tile.cols, tile.cols);
}

bool ComputeNextTile(Core& core, MatmulState& state, bool accumulates) {
  state.has_tile = state.next_tile < TileCountOf(state);
  if (!state.has_tile) return false;
  const Tile tile = TileAt(state, state.next_tile++);
  const Factors factors = Factors(core, state).Part(tile.row, tile.rows, tile.col, tile.cols);
  PublishRequest(core, state, true, [&](Operation& operation) { factors.Describe(operation, false); });
  const View sums = SumsOf(core, state, tile);
  accumulates ? CubeProduct(sums, factors.a.view, factors.b.view, &sums, factors.rounding)
              : factors.MultiplyInto(sums);
  return true;
}

void CheckFits(Core& core, const char* what, double size, const char* memory, int64_t room) {
  if (size > static_cast<double>(room)) {
    core.Fault(Mistake::kCubeOverflow, "the tiling does not fit {}: {} take {} bytes of {}, which has {}",
               GetSettings().chip->name, what, static_cast<int64_t>(std::min(size, 1e18)), memory, room);
  }
}

}  // namespace

void SetMatmulTiling(const char* name, MatmulState& state, const AscendC::tiling::TCubeTiling& tiling) {
  Core& core = Core::Executing(name);
  const Chip& chip = *GetSettings().chip;
  if ((state.a.type == Type::kFloat && !chip.family->cube_takes_float32) ||
      (state.a.type == Type::kBFloat16 && !chip.family->has_bfloat16))
    core.Fault("the cube unit of {} does not take {}", chip.name, DTypeOf(state.a.type));
  if (tiling.baseM < 1 || tiling.baseN < 1 || tiling.baseK < 1)
    core.Fault("the tiling is not filled in: baseM, baseN and baseK are {}, {} and {}", tiling.baseM,
               tiling.baseN, tiling.baseK);
  const double line = static_cast<double>(tiling.baseK) * static_cast<double>(SizeOf(DTypeOf(state.a.type)));
  const auto times = [](int32_t count) { return static_cast<double>(std::max(count, 1)); };
  CheckFits(core, "baseM, baseK and dbL0A", line * tiling.baseM * times(tiling.dbL0A), "L0A",
            chip.family->operand_buffer_bytes);
  CheckFits(core, "baseN, baseK and dbL0B", line * tiling.baseN * times(tiling.dbL0B), "L0B",
            chip.family->operand_buffer_bytes);
  CheckFits(core, "baseM, baseN and dbL0C", 4.0 * tiling.baseM * tiling.baseN * times(tiling.dbL0C), "L0C",
            chip.family->result_buffer_bytes);
  CheckFits(core, "depthA1 and depthB1",
            line * (tiling.baseM * times(tiling.depthA1) + tiling.baseN * times(tiling.depthB1)), "L1",
            chip.family->l1_bytes);
  state.whole_m = tiling.M;
  state.whole_n = tiling.N;
  state.whole_ka = tiling.Ka;
  state.whole_kb = tiling.Kb;
  state.m = tiling.singleCoreM;
  state.n = tiling.singleCoreN;
  state.k = tiling.singleCoreK;
  state.base_m = tiling.baseM;
  state.base_n = tiling.baseN;
  state.goes_across_first = tiling.iterateOrder == 1;
  state.Restart();
}

void MultiplyAll(MatmulState& state, const MatmulOperand& result, int atomic_mode, bool waits,
                 bool will_be_awaited) {
  Core& core = ExecutingOn("IterateAll", state);
  const Atomic atomic = AtomicOf(core, result, atomic_mode);
  CheckScale(core, state, result);
  state.awaited_count += !waits && will_be_awaited ? 1 : 0;
  if (state.m == 0 || state.n == 0) return;
  const Factors factors(core, state);
  const Placed c = Checked(core, "C", result, state.m, state.n, PitchOf(state, result, state.n, false), true);
  if (state.k > 0 && (MayOverlap(c.view, factors.a.view) || MayOverlap(c.view, factors.b.view)))
    core.Fault("C overlaps A or B");
  PublishRequest(core, state, waits, [&](Operation& operation) {
    DescribeWrite(operation, c, atomic != Atomic::kNone);
    factors.Describe(operation, true);
  });
  const bool is_scaled = IsScaled(state, result);
  if (atomic == Atomic::kNone && !is_scaled) return factors.MultiplyInto(c.view);
  const Buffer buffer = foothill::AllocateBuffer(kPanel * kPanel * sizeof(float));
  for (int64_t row = 0; row < state.m; row += kPanel) {
    for (int64_t col = 0; col < state.n; col += kPanel) {
      const int64_t rows = std::min(kPanel, state.m - row);
      const int64_t cols = std::min(kPanel, state.n - col);
      const View sums = MatrixAt(buffer.get(), SumTypeOf(factors.a.view.dtype), rows, cols, cols);
      factors.Part(row, rows, col, cols).MultiplyInto(sums);
      Store(PartOf(c.view, row, rows, col, cols), sums, is_scaled ? &state.scale : nullptr, atomic);
    }
  }
}

void WaitForMatmul(const char* name, MatmulState& state, bool needs_request) {
  Core& core = Core::Executing(name);
  if (needs_request && state.awaited_count-- == 0)
    core.Fault(Mistake::kFlag, "deadlock: no IterateAll<false> with waitIterateAll is left to wait for");
  PublishHandOver(core, state, QueueStep::kDequeue, {Pipe::kCube, Pipe::kScalar});
}

bool MultiplyNextTile(MatmulState& state, bool accumulates, bool waits) {
  Core& core = ExecutingOn("Iterate", state);
  state.computes_on_demand = !waits;
  if (!waits) return state.next_tile < TileCountOf(state);
  if (accumulates && (TileCountOf(state) != 1 || !core.cube_sums.contains(&state)))
    core.Fault("enPartialSum needs a result of one base block, and an Iterate before it");
  return ComputeNextTile(core, state, accumulates);
}

void FetchTile(MatmulState& state, const MatmulOperand& result, int atomic_mode, bool is_packed) {
  Core& core = ExecutingOn("GetTensorC", state);
  const Atomic atomic = AtomicOf(core, result, atomic_mode);
  CheckScale(core, state, result);
  if (state.computes_on_demand) ComputeNextTile(core, state, false);
  if (!state.has_tile) core.Fault("there is no result to get: it needs an Iterate that returned true");
  const Tile tile = TileAt(state, state.next_tile - 1);
  const int64_t pitch = PitchOf(state, result, is_packed ? tile.cols : state.n, is_packed);
  const int64_t row = is_packed ? 0 : tile.row;
  const int64_t col = is_packed ? 0 : tile.col;
  Placed c = Checked(core, "C", result, row + tile.rows, col + tile.cols, pitch, true);
  c.view = PartOf(c.view, row, tile.rows, col, tile.cols);
  const auto describe = [&](Operation& operation) { DescribeWrite(operation, c, atomic != Atomic::kNone); };
  if (result.is_local) {
    // A vector core fetches its result with a copy in, between flags that keep it in order with its vector
    // pipe.
    PublishOrder(core, state, {Pipe::kVector, Pipe::kMte2});
    core.PublishOperation(Pipe::kMte2, describe);
    PublishOrder(core, state, {Pipe::kMte2, Pipe::kVector});
  } else {
    PublishRequest(core, state, true, describe);
  }
  Store(c.view, SumsOf(core, state, tile), IsScaled(state, result) ? &state.scale : nullptr, atomic);
}

}  // namespace foothill::abi
