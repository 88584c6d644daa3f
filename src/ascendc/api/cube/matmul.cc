// libascendcl: the Matmul object. Its work is done at once, by the core that asks for it.
#include "ascendc/api/cube/matmul_operands.h"
#include "ascendc/cube_product.h"
#include "base/settings.h"

namespace foothill::abi {

using namespace ascendc;

namespace {

// Of the results that are converted or added atomically at a time.
constexpr int64_t kPanel = 256;

// To observers, the cube is a pipe of the core that asks. A request follows that core's copies out and the
// queues of L1, and its end is like a buffer that passes through a queue.
void PublishEnd(Core& core, const MatmulState& state, QueueStep step) {
  core.Publish(&BlockObserver::OnQueue, step,
               Local{nullptr, reinterpret_cast<uint8_t*>(const_cast<MatmulState*>(&state))},
               Route{Pipe::kMatmul, Pipe::kScalar});
}

template <class Describe>
void PublishRequest(Core& core, const MatmulState& state, bool waits, const Describe& describe) {
  for (const Pipe before : {Pipe::kScalar, Pipe::kMte3, Pipe::kMte1})
    core.Publish(&BlockObserver::OnOrder, Route{before, Pipe::kMatmul});
  core.PublishOperation(Pipe::kMatmul, describe);
  PublishEnd(core, state, QueueStep::kEnqueue);
  if (waits) PublishEnd(core, state, QueueStep::kDequeue);
}

bool IsLeftOut(const char* name, const MatmulOptions& options) {
  return options.is_direct && Core::Executing(name).SkipsCubeWork();
}

void DescribeResult(Operation& operation, const MatmulCall& call, const StoredMatrix& c, const Tile& tile,
                    const ResultRule& rule) {
  operation.matmul = &call.state;
  c.DescribeWrite(operation).element_size = c.Window().size;
  operation.is_atomic = rule.atomic != Atomic::kNone;
  if (rule.parameters == nullptr) return;
  operation.Reads("the tensor of SetQuantVector", Place(call.options.quant_table), false)
      .Add(rule.parameters + tile.col * sizeof(uint64_t), tile.cols * sizeof(uint64_t));
}

// The parameters of a packed tile start at its first column.
ResultRule RuleAt(ResultRule rule, const Tile& tile, const StoredMatrix& c) {
  if (rule.parameters != nullptr) rule.parameters += (tile.col - c.col) * sizeof(uint64_t);
  return rule;
}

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

View SumsOf(const MatmulCall& call, const Tile& tile) {
  std::vector<uint32_t>& sums = call.core.cube_sums[&call.state];
  sums.resize(static_cast<size_t>(call.state.base_m) * call.state.base_n);
  return MatrixAt(sums.data(), call.SumType(), tile.rows, tile.cols, tile.cols);
}

bool ComputeNextTile(MatmulCall& call, MatmulState& state, bool accumulates) {
  state.has_tile = state.next_tile < TileCountOf(state);
  if (!state.has_tile) return false;
  const Tile tile = TileAt(state, state.next_tile++);
  call.CheckFactors();
  PublishRequest(call.core, state, true,
                 [&](Operation& operation) { call.DescribeFactors(operation, tile, false); });
  const View sums = SumsOf(call, tile);
  call.Multiply(sums, tile, accumulates ? &sums : nullptr);
  return true;
}

void MultiplyTile(const MatmulCall& call, const MatmulOperand& result, const Tile& tile, bool is_packed,
                  const ResultRule& rule, bool waits) {
  const StoredMatrix c = call.Result(result, tile, is_packed);
  call.CheckApartFrom(c);
  if (result.is_local) call.core.Publish(&BlockObserver::OnOrder, Route{Pipe::kVector, Pipe::kMatmul});
  PublishRequest(call.core, call.state, waits, [&](Operation& operation) {
    DescribeResult(operation, call, c, tile, rule);
    call.DescribeFactors(operation, tile, true);
  });
  if (c.IsPlain() && rule.atomic == Atomic::kNone && !rule.is_scaled) return call.Multiply(c.InPlace(), tile);
  // Whole base blocks, since a callback loads those.
  const int64_t height = RoundUp<int64_t>(kPanel, call.state.base_m);
  const int64_t width = RoundUp<int64_t>(kPanel, call.state.base_n);
  for (int64_t row = 0; row < tile.rows; row += height) {
    for (int64_t col = 0; col < tile.cols; col += width) {
      const Tile panel = {tile.row + row, std::min(height, tile.rows - row), tile.col + col,
                          std::min(width, tile.cols - col)};
      WorkSpace::Frame frame(call.core.work_space);
      const View sums = frame.TakeMatrix(call.SumType(), panel.rows, panel.cols);
      call.Multiply(sums, panel);
      StoreSums(call.core, c.Part(row, panel.rows, col, panel.cols), sums, RuleAt(rule, tile, c));
    }
  }
}

MatmulOperand Advanced(MatmulOperand operand, int64_t elements) {
  if (operand.data != nullptr)
    operand.data = reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(operand.data) +
                                              elements * BitsOf(operand.type) / 8);
  return operand;
}

void MultiplyWhole(MatmulCall& call, const MatmulOperand& result, const Request& request) {
  const MatmulState& state = call.state;
  const ResultRule rule = call.RuleFor(result, request.atomic_mode);
  if (state.m == 0 || state.n == 0) return;
  call.CheckFactors();
  if (!request.is_packed) return MultiplyTile(call, result, call.Whole(), false, rule, request.waits);
  for (int64_t index = 0; index < TileCountOf(state); ++index)
    MultiplyTile(call, Advanced(result, index * state.base_m * state.base_n), TileAt(state, index), true,
                 rule, request.waits);
}

void MeetOtherVectorCore(Core& core) {
  const CoreFlag flag = {CoreFlag::Mode::kVectorsOfABlock, kSharedMatmulId};
  core.Signal(flag, Pipe::kAll);
  core.WaitFor(flag);
}

// Where the matrices of one operand of a batch lie, in elements.
struct BatchWalk {
  // `axes` are B, S, N, G and D. A dense matrix has `rows` rows of `cols`.
  BatchWalk(Core& core, const char* role, BatchLayout layout, std::array<int64_t, 5> axes, int64_t rows,
            int64_t cols, uint32_t given_step)
      : pitch(cols), step(given_step != 0 ? given_step : rows * cols) {
    if (layout != BatchLayout::kBsngd && layout != BatchLayout::kSbngd) return;
    const auto [b, s, n, g, d] = axes;
    if (std::ranges::min(axes) < 1 || static_cast<double>(b * n) * static_cast<double>(g * d) > INT32_MAX)
      core.Fault("the layout of {} is [{}]; the tiling needs Set{}Layout", role, Join(axes), role);
    pitch = (layout == BatchLayout::kSbngd ? b : 1) * n * g * d;
    step = d;
    if (layout == BatchLayout::kBsngd) std::tie(group, group_step) = std::pair(n * g, s * pitch);
  }

  int64_t OffsetOf(int64_t index) const { return index / group * group_step + index % group * step; }

  int64_t pitch;
  int64_t step;
  int64_t group = INT64_MAX;
  int64_t group_step = 0;
};

void CheckFits(Core& core, const char* what, double size, const char* memory, int64_t room) {
  if (size > static_cast<double>(room)) {
    core.Fault(Mistake::kCubeOverflow, "the tiling does not fit {}: {} take {} bytes of {}, which has {}",
               GetSettings().chip->name, what, static_cast<int64_t>(std::min(size, 1e18)), memory, room);
  }
}

}  // namespace

void ApplyTiling(const char* name, MatmulState& state, const MatmulOptions& options) {
  if (IsLeftOut(name, options)) return;
  Core& core = Core::Executing(name);
  const Chip& chip = *GetSettings().chip;
  const AscendC::tiling::TCubeTiling& tiling = options.tiling;
  CheckCubeTakes(core, DTypeOf(state.a.type));
  if (tiling.baseM < 1 || tiling.baseN < 1 || tiling.baseK < 1)
    core.Fault("the tiling is not filled in: baseM, baseN and baseK are {}, {} and {}", tiling.baseM,
               tiling.baseN, tiling.baseK);
  const double line = static_cast<double>(tiling.baseK) * static_cast<double>(BitsOf(state.a.type)) / 8;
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

void MultiplyAll(MatmulState& state, const MatmulOptions& options, const MatmulOperand& result,
                 const Request& request) {
  if (IsLeftOut("IterateAll", options)) return;
  MatmulCall call("IterateAll", state, options);
  state.awaited_count += !request.waits && request.will_be_awaited ? 1 : 0;
  Core& core = call.core;
  if (!options.is_shared || result.is_local || core.is_cube() || core.state.counts.vectors_per_block != 2)
    return MultiplyWhole(call, result, request);
  MeetOtherVectorCore(core);
  if (core.number() % 2 == 0) MultiplyWhole(call, result, request);
  MeetOtherVectorCore(core);
}

void MultiplyBatches(const char* name, MatmulState& state, const MatmulOptions& options,
                     const MatmulOperand& result, const Batches& batches, const Request& request) {
  if (IsLeftOut(name, options)) return;
  Core& core = MatmulCall(name, state, options).core;
  const auto [least, count] = std::minmax(batches.counts[0], batches.counts[1]);
  if (least == 0 || count % least != 0)
    core.Fault("batchA and batchB are {} and {}, but the smaller must divide the larger", batches.counts[0],
               batches.counts[1]);
  if (std::ranges::count(options.layouts, BatchLayout::kNone) > 0)
    core.Fault("A, B and C each need a LayoutMode in their MatmulType");
  const AscendC::tiling::TCubeTiling& t = options.tiling;
  const auto walk = [&](int index, const char* role, const MatmulOperand& operand,
                        std::array<int64_t, 5> axes, int64_t rows, int64_t cols) {
    if (operand.is_transposed) std::swap(rows, cols);
    const bool is_dense = options.is_nz[index] || (index == 2 && (batches.is_packed || result.is_local));
    if (options.is_nz[index]) rows = RoundUp(rows, kFractalRows);
    if (options.is_nz[index] || (index == 2 && result.is_local && state.pads_result_rows))
      cols = RoundUp(cols, index == 2 && options.is_nz[2]
                               ? std::max(kFractalRows, ElementsPerBlock(operand.type))
                               : ElementsPerBlock(operand.type));
    return BatchWalk(core, role, is_dense ? BatchLayout::kNormal : options.layouts[index], axes, rows, cols,
                     batches.steps[index]);
  };
  const BatchWalk a =
      walk(0, "A", state.a, {t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD},
           state.m, state.k);
  const BatchWalk b =
      walk(1, "B", state.b, {t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD},
           state.k, state.n);
  const BatchWalk c =
      walk(2, "C", result, {t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG, t.CLayoutInfoS2},
           state.m, state.n);
  state.awaited_count += !request.waits && request.will_be_awaited ? 1 : 0;
  const MatmulState given = state;
  // Each matrix is a whole one, but for the distance between its rows.
  state.whole_m = state.m;
  state.whole_n = state.n;
  state.whole_ka = state.whole_kb = state.k;
  if (!options.is_nz[0])
    (state.a.is_transposed ? state.whole_m : state.whole_ka) = static_cast<int32_t>(a.pitch);
  if (!options.is_nz[1])
    (state.b.is_transposed ? state.whole_kb : state.whole_n) = static_cast<int32_t>(b.pitch);
  state.result_pitch = static_cast<int32_t>(c.pitch);
  for (int64_t index = int64_t{batches.first} * count; index < (int64_t{batches.first} + 1) * count;
       ++index) {
    state.a = Advanced(given.a, a.OffsetOf(index / (count / batches.counts[0])));
    state.b = Advanced(given.b, b.OffsetOf(index / (count / batches.counts[1])));
    state.bias = Advanced(given.bias, options.has_bias_for_each_batch ? index * state.n : 0);
    MatmulCall call(name, state, options);
    MultiplyWhole(call, Advanced(result, c.OffsetOf(index)), request);
  }
  state = given;
}

void WaitForMatmul(const char* name, MatmulState& state, const MatmulOptions& options, bool needs_request) {
  if (IsLeftOut(name, options)) return;
  Core& core = Core::Executing(name);
  if (needs_request && state.awaited_count-- == 0)
    core.Fault(Mistake::kFlag,
               "deadlock: no IterateAll<false> with waitIterateAll, or IterateBatch<false, true>, is left to "
               "wait for");
  PublishEnd(core, state, QueueStep::kDequeue);
}

bool MultiplyNextTile(MatmulState& state, const MatmulOptions& options, bool accumulates, bool waits) {
  if (IsLeftOut("Iterate", options)) return false;
  MatmulCall call("Iterate", state, options);
  // A cube core has nobody else to work ahead for it, and a single block may get partial sums.
  state.computes_on_demand = !waits && !options.is_direct && !accumulates && TileCountOf(state) != 1;
  if (state.computes_on_demand) return state.next_tile < TileCountOf(state);
  if (accumulates && (TileCountOf(state) != 1 || !call.core.cube_sums.contains(&state)))
    call.core.Fault("enPartialSum needs a result of one base block, and an Iterate before it");
  return ComputeNextTile(call, state, accumulates);
}

void FetchTile(MatmulState& state, const MatmulOptions& options, const MatmulOperand& result, int atomic_mode,
               bool is_packed) {
  if (IsLeftOut("GetTensorC", options)) return;
  MatmulCall call("GetTensorC", state, options);
  Core& core = call.core;
  const ResultRule rule = call.RuleFor(result, atomic_mode);
  if (state.computes_on_demand) ComputeNextTile(call, state, false);
  if (!state.has_tile) {
    core.Fault(
        "there is no result to get: it needs an Iterate that returned true; this core's shape is {} x {}",
        state.m, state.n);
  }
  const Tile tile = TileAt(state, state.next_tile - 1);
  const StoredMatrix c = call.Result(result, tile, is_packed);
  const auto describe = [&](Operation& operation) { DescribeResult(operation, call, c, tile, rule); };
  if (result.is_local) {
    // A vector core fetches its result with a copy in, between flags that keep it in order with its vector
    // pipe.
    core.Publish(&BlockObserver::OnOrder, Route{Pipe::kVector, Pipe::kMte2});
    core.PublishOperation(Pipe::kMte2, describe);
    core.Publish(&BlockObserver::OnOrder, Route{Pipe::kMte2, Pipe::kVector});
  } else {
    PublishRequest(core, state, true, describe);
  }
  StoreSums(core, c, SumsOf(call, tile), RuleAt(rule, tile, c));
}

}  // namespace foothill::abi
