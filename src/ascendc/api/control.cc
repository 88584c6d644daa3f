// libascendcl: a core's registers, modes, and the flags and barriers between its pipes.
#include <bit>
#include <cstring>

#include "ascendc/api/vector/instruction.h"
#include "foothill/ascendc/auto_sync.h"

namespace foothill::abi {

using ascendc::BlockObserver;
using ascendc::Core;
using ascendc::Pipe;
using ascendc::Route;

namespace {

void CheckEvent(Core& core, int event, int id) {
  if (event < 0 || event >= ascendc::kEventKinds) core.Fault("there is no such pair of pipes");
  if (id < 0 || id >= ascendc::kEventIds)
    core.Fault("the event id is {}, but must be from 0 to {}", id, ascendc::kEventIds - 1);
}

}  // namespace

CoreRegisters& Registers(const char* name) { return Core::Executing(name).state.registers; }

bool IsTilingKey(uint64_t key) {
  ascendc::CoreState& state = Core::Executing(ascendc::kKeyTest).state;
  const bool matches = key == state.registers.tiling_key;
  state.has_matched_key = state.has_matched_key || matches;
  return matches;
}

void ReadTiling(void* value, const void* tiling, size_t offset, size_t size) {
  Core& core = Core::Executing("GET_TILING_DATA");
  auto* const start = static_cast<uint8_t*>(const_cast<void*>(tiling));
  const ByteRange given = core.launch().settings.tiling;
  if (start != nullptr && reinterpret_cast<uintptr_t>(start) == given.begin &&
      offset + size > RoundUp(given.size(), 8)) {
    core.Fault(
        "the kernel reads {} bytes of tiling data, but the tiling function set {}; it must call SaveToBuffer "
        "and SetDataSize, or GetTilingData, with the same struct",
        offset + size, given.size());
  }
  if (start == nullptr) core.Fault("the tiling data is null");
  core.CheckGlobal("the tiling data", {start + offset, start}, size, false);
  std::memcpy(value, start + offset, size);
}

void SetDeqScale(float scale) { Core::Executing("SetDeqScale").state.deq_scale = scale; }
float Accumulator() { return Core::Executing("GetAccVal").state.accumulator; }
CubeRegisters& CubeRegistersOf(const char* name) { return Core::Executing(name).state.cube; }

void SetPadValue(const void* value, uint32_t size) {
  ascendc::CoreState& state = Core::Executing("SetPadValue").state;
  state.has_pad_value = true;
  state.pad_value = 0;
  std::memcpy(&state.pad_value, value, size);
}

void SetAtomic(Atomic mode) { Core::Executing("SetAtomic").state.atomic = mode; }
void SetAtomicType(Type type) { Core::Executing("SetAtomic").state.atomic_dtype = static_cast<DType>(type); }

void SetMask(uint64_t low, uint64_t high) {
  Core& core = Core::Executing("SetVectorMask");
  core.state.mask = {low, high};
  core.Publish(&BlockObserver::OnMaskSet);
}

void SetMaskIsCount(bool is_count) {
  Core& core = Core::Executing(is_count ? "SetMaskCount" : "SetMaskNorm");
  core.state.mask_is_count = is_count;
  core.Publish(&BlockObserver::OnMaskSet);
}

void SetMaskLength(uint64_t length) {
  Core& core = Core::Executing("SetVectorMask");
  ascendc::SetMaskLength(core, length);
  core.Publish(&BlockObserver::OnMaskSet);
}

// Host code may call a kernel's function directly, if it uses no instruction.
void TurnAutoSyncOff() {
  if (Core* core = Core::Current()) core->state.has_auto_sync = false;
}

void SetFlag(int event, int id) {
  Core& core = Core::Executing("SetFlag");
  CheckEvent(core, event, id);
  uint8_t& count = core.state.set_flags[event][id];
  if (count < UINT8_MAX) ++count;
  core.Publish(&BlockObserver::OnSetFlag, Route::OfEvent(event), id);
}

void WaitFlag(int event, int id) {
  Core& core = Core::Executing("WaitFlag");
  CheckEvent(core, event, id);
  uint8_t& count = core.state.set_flags[event][id];
  const Route route = Route::OfEvent(event);
  if (count == 0)
    core.Fault(Mistake::kFlag, "deadlock: no SetFlag of {} with id {} is left to wait for", route, id);
  --count;
  core.Publish(&BlockObserver::OnWaitFlag, route, id);
  if (route.from == Pipe::kMte3) core.CompleteCopies();
}

void PipeBarrier(int number) {
  Core& core = Core::Executing("PipeBarrier");
  if (number < 0 || number > static_cast<int>(Pipe::kFix)) core.Fault("there is no pipe {}", number);
  const auto pipe = static_cast<Pipe>(number);
  core.Publish(&BlockObserver::OnPipeBarrier, pipe);
  if (pipe == Pipe::kMte3 || pipe == Pipe::kAll) core.CompleteCopies();
}

int8_t FindEventId(int event, bool allocate) {
  Core& core = Core::Executing(allocate ? "AllocEventID" : "FetchEventID");
  CheckEvent(core, event, 0);
  uint8_t& allocated = core.state.allocated_event_ids[event];
  const int id = std::countr_one(allocated);
  if (id == ascendc::kEventIds)
    core.Fault("all {} ids of this event are allocated; ReleaseEventID frees one", id);
  if (allocate) allocated |= 1U << id;
  return static_cast<int8_t>(id);
}

void ReleaseEventId(int event, int id) {
  Core& core = Core::Executing("ReleaseEventID");
  CheckEvent(core, event, id);
  core.state.allocated_event_ids[event] &= ~(1U << id);
}

}  // namespace foothill::abi
