// libascendcl: what kernels that were compiled with earlier headers call.
#include <bit>

#include "foothill/ascendc/cube/matmul_abi.h"

#pragma GCC visibility push(default)
namespace foothill::abi {

Local ReserveLocal(uint64_t size) { return ReserveIn(Memory::kUnified, nullptr, size); }
Local ReserveL1(uint64_t size) { return ReserveIn(Memory::kL1, nullptr, size); }
void InitQueue(Queue& queue, uint32_t buffer_count, uint64_t buffer_size) {
  InitQueueIn(Memory::kUnified, nullptr, queue, buffer_count, buffer_size);
}

// They do not tell which pipes a queue joins, so it counts as a barrier between all.
constexpr int kAllToAll = 8 * 6 + 6;

Local AllocateBuffer(Queue& queue) { return AllocateBuffer(queue, kAllToAll); }
void FreeBuffer(Queue& queue, Local buffer) { FreeBuffer(queue, buffer, kAllToAll); }
bool Enqueue(Queue& queue, Local buffer, int32_t depth) { return Enqueue(queue, buffer, depth, kAllToAll); }
Local Dequeue(Queue& queue) { return Dequeue(queue, kAllToAll); }

void CheckLocalElement(const char* name, Local element, size_t size, bool writes) {
  CheckLocalElement(name, element, size, writes ? ElementUse::kWrite : ElementUse::kRead);
}

void CheckGlobalElement(const char* name, Global element, size_t size, bool writes) {
  CheckGlobalElement(name, element, size, writes ? ElementUse::kWrite : ElementUse::kRead);
}

// Their Matmul has no options, and its tiling ends after dbL0C.
namespace {

MatmulOptions OptionsOf(const MatmulState& state) {
  MatmulOptions options;
  options.quant_scalar = std::bit_cast<uint32_t>(state.scale);
  return options;
}

}  // namespace

void SetMatmulTiling(const char* name, MatmulState& state, const AscendC::tiling::TCubeTiling& tiling) {
  MatmulOptions options;
  __builtin_memcpy(static_cast<void*>(&options.tiling), &tiling,
                   offsetof(AscendC::tiling::TCubeTiling, BatchNum));
  ApplyTiling(name, state, options);
}

void MultiplyAll(MatmulState& state, const MatmulOperand& result, int atomic_mode, bool waits,
                 bool will_be_awaited) {
  MultiplyAll(state, OptionsOf(state), result, {atomic_mode, waits, will_be_awaited, false});
}

void WaitForMatmul(const char* name, MatmulState& state, bool needs_request) {
  WaitForMatmul(name, state, OptionsOf(state), needs_request);
}

bool MultiplyNextTile(MatmulState& state, bool accumulates, bool waits) {
  return MultiplyNextTile(state, OptionsOf(state), accumulates, waits);
}

void FetchTile(MatmulState& state, const MatmulOperand& result, int atomic_mode, bool is_packed) {
  FetchTile(state, OptionsOf(state), result, atomic_mode, is_packed);
}

}  // namespace foothill::abi
#pragma GCC visibility pop
