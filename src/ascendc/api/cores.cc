// libascendcl: which cores a kernel runs on, and the barriers and flags between them.
#include "ascendc/core.h"
#include "base/settings.h"

namespace foothill::abi {

using namespace ascendc;

namespace {

constexpr int kCrossCoreIds = 11;
constexpr int kRawCrossCoreIds = 16;

CoreCounts CoreCountsFor(TaskType type, int64_t blocks) {
  const int vectors = GetSettings().chip->family->vector_cores_per_cube;
  switch (type) {
    case TaskType::kCubeOnly:
      return {blocks, 0, 1};
    case TaskType::kCubeAndOneVector:
      return {blocks, 1, 1};
    case TaskType::kCubeAndVectors:
      return {blocks, vectors, 1};
    case TaskType::kVectorOnly:
      return {blocks};
    case TaskType::kMatmulClients:
      break;
  }
  return {blocks, vectors, 0};
}

void CheckCrossCoreId(Core& core, int64_t id, int id_count) {
  if (id < 0 || id >= id_count) core.Fault("the flag id is {}, but must be from 0 to {}", id, id_count - 1);
}

void SetFlagOfCores(Core& core, int mode, int pipe, int64_t id, int id_count) {
  core.state.has_counted_cores = true;
  CheckCrossCoreId(core, id, id_count);
  const CoreFlag flag = {static_cast<CoreFlag::Mode>(mode), static_cast<int>(id)};
  const CoreCounts& counts = core.state.counts;
  if (flag.mode == CoreFlag::Mode::kCubeAndVectors &&
      (counts.cubes_per_block == 0 || counts.vectors_per_block == 0)) {
    core.Fault(
        Mistake::kFlag,
        "mode 2 joins a cube core and its vector cores, but this kernel runs on one kind only; it needs "
        "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2)");
  }
  if (flag.mode == CoreFlag::Mode::kVectorsOfABlock && core.is_cube())
    core.Fault(Mistake::kFlag, "mode 1 is for vector cores");
  core.Signal(flag, static_cast<Pipe>(pipe));
}

void WaitForFlag(const char* name, int64_t id, int id_count) {
  Core& core = Core::Executing(name);
  CheckCrossCoreId(core, id, id_count);
  core.WaitFor({CoreFlag::Mode::kAllOfAKind, static_cast<int>(id)});
}

CoreFlag NamedFlag(Core& core, int32_t block, int32_t event) {
  core.state.has_counted_cores = true;
  if (block < 0 || block >= core.state.counts.vectors())
    core.Fault(Mistake::kFlag, "blockIdx is {}, but there are {} vector cores", block,
               core.state.counts.vectors());
  return {CoreFlag::Mode::kNamedCore, event, block};
}

}  // namespace

void DeclareTask(const char* name, TaskType type, bool is_default) {
  // Host code may call a kernel's function directly, if it uses no instruction.
  if (type == TaskType::kVectorOnly && Core::Current() == nullptr) return;
  Core& core = Core::Executing(name);
  if (type == TaskType::kMatmulClients) core.state.is_matmul_client = true;
  if (core.state.has_task_of_key) return;
  core.state.is_vector_only = type == TaskType::kVectorOnly;
  if (core.state.is_vector_only) return;
  if (std::exchange(core.state.has_declared_task, true) && is_default) return;
  const CoreCounts counts = CoreCountsFor(type, core.state.counts.blocks);
  if (counts == core.state.counts) return;
  if (core.state.has_counted_cores || (type == TaskType::kCubeOnly && core.state.has_asked_kind)) {
    core.Fault(
        "this changes the kernel's cores, which it has already asked about; start the entry with "
        "KERNEL_TASK_TYPE_DEFAULT");
  }
  core.DeclareCores(counts);
}

void DeclareTaskOfKey(uint64_t key, TaskType type) {
  CoreState& state = Core::Executing("KERNEL_TASK_TYPE").state;
  if (key != state.registers.tiling_key) return;
  DeclareTask("KERNEL_TASK_TYPE", type, /*is_default=*/false);
  state.has_task_of_key = true;
}

// Host code may ask too, since g_coreType is a constant on a device.
bool IsCubeCore() {
  Core* core = Core::Current();
  if (core == nullptr) return false;
  core->state.has_asked_kind = true;
  return core->is_cube();
}

int64_t CoresOfThisKindPerBlock(const char* name) {
  Core& core = Core::Executing(name);
  core.state.has_counted_cores = true;
  return core.is_cube() ? 1 : core.state.counts.vectors_per_block;
}

void SyncAll(int64_t participants) { SyncCores(participants, /*with_cubes=*/false); }

void SyncCores(int64_t participants, bool with_cubes) {
  Core& core = Core::Executing("SyncAll");
  core.state.has_counted_cores = true;
  const CoreCounts& counts = core.state.counts;
  const int64_t cores = with_cubes || counts.vectors() == 0 ? counts.size() : counts.vectors();
  if (participants < 0 || participants > cores)
    core.Fault(Mistake::kDeadlock, "deadlock: usedCores is {}, but there are {} blocks", participants, cores);
  if (participants == 0) participants = cores;
  if (core.number() >= participants) return;
  core.Publish(&BlockObserver::OnSyncAll, participants);
  core.WaitAtBarrier(participants);
}

void SetCrossCoreFlag(int mode, int pipe, int64_t id) {
  SetFlagOfCores(Core::Executing("CrossCoreSetFlag"), mode, pipe, id, kCrossCoreIds);
}

void WaitForCrossCoreFlag(int64_t id) { WaitForFlag("CrossCoreWaitFlag", id, kCrossCoreIds); }

void SetRawCrossCoreFlag(int pipe, uint64_t message) {
  Core& core = Core::Executing("ffts_cross_core_sync");
  const auto mode = static_cast<int>(message >> 4 & 0xF);
  if (mode > 2) core.Fault("the mode is {}, but must be 0, 1 or 2", mode);
  SetFlagOfCores(core, mode, pipe, static_cast<int64_t>(message >> 8), kRawCrossCoreIds);
}

void WaitForRawCrossCoreFlag(int64_t id) { WaitForFlag("wait_flag_dev", id, kRawCrossCoreIds); }

// Each pair of an arriving and a waiting core has a flag.
void PassGroupBarrier(const void* workspace, uint32_t arrivers, uint32_t waiters, uint32_t index,
                      bool waits) {
  Core& core = Core::Executing(waits ? "Wait" : "Arrive");
  if (core.is_cube()) return;
  core.state.has_counted_cores = true;
  const int64_t cores = core.state.counts.vectors();
  if (arrivers > cores || waiters > cores)
    core.Fault(Mistake::kFlag, "arriveSize and waitSize are {} and {}, but there are {} vector cores",
               arrivers, waiters, cores);
  if (index >= (waits ? waiters : arrivers))
    core.Fault(Mistake::kFlag, "the index is {}, but must be below {}", index, waits ? waiters : arrivers);
  for (int64_t other = 0; other < (waits ? arrivers : waiters); ++other) {
    const int64_t pair = waits ? other * waiters + index : int64_t{index} * waiters + other;
    const CoreFlag flag = {CoreFlag::Mode::kNamedCore, kGroupBarrierId,
                           reinterpret_cast<intptr_t>(workspace) + pair};
    waits ? core.WaitFor(flag) : core.Signal(flag, Pipe::kMte3);
  }
}

void SetBlockEvent(int32_t block, int32_t event) {
  Core& core = Core::Executing("IBSet");
  if (core.is_cube()) return;
  core.Publish(&BlockObserver::OnPipeBarrier, Pipe::kAll);
  core.Signal(NamedFlag(core, block, event), Pipe::kAll);
}

void WaitForBlockEvent(int32_t block, int32_t event) {
  Core& core = Core::Executing("IBWait");
  if (core.is_cube()) return;
  core.Publish(&BlockObserver::OnPipeBarrier, Pipe::kAll);
  core.WaitFor(NamedFlag(core, block, event));
}

}  // namespace foothill::abi
