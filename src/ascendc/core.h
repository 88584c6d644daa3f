// A simulated vector or cube core, which runs one block of a kernel on a fiber.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ascendc/core_counts.h"
#include "ascendc/core_signals.h"
#include "ascendc/fiber.h"
#include "ascendc/memories.h"
#include "ascendc/observer.h"
#include "ascendc/read_ahead.h"
#include "ascendc/work_space.h"
#include "base/types/view.h"
#include "base/util/function_ref.h"
#include "base/util/text.h"
#include "foothill/ascendc/cube/abi.h"
#include "runtime/memory/address_space.h"
#include "runtime/overflow_mode.h"

namespace foothill::ascendc {

inline constexpr int64_t kRepeatBytes = 256;
inline constexpr int kEventKinds = 64;
inline constexpr int kEventIds = 8;
inline constexpr const char* kKeyTest = "TILING_KEY_IS";

// What a kernel gets beside its arguments when it runs as part of an operator.
struct OperatorSettings {
  uint64_t tiling_key = 0;
  ByteRange tiling{};
  uint8_t* workspace = nullptr;
};

// What the blocks of one launch share.
struct LaunchState {
  abi::Closure closure;
  int64_t block_count;
  AccessRules access;
  OperatorSettings settings;
  std::vector<std::unique_ptr<GridObserver>> observers{};
  bool is_checked = false;  // as Core::is_checked
  // It changes between rounds, to what the cores have declared.
  CoreCounts counts{block_count};
  std::mutex declaration_mutex{};
  std::optional<CoreCounts> declared_counts{};
  CoreSignals signals{};
  // Whether blocks that poll note where they are, since the launch may be about to end there.
  bool may_be_stuck = false;
  // Set by the watchdog, in this order.
  std::vector<ByteRange> program_code{};
  std::atomic<bool> timed_out = false;
  // A guess at how many bytes the launch copies in and out, from the block that has copied most so far.
  std::atomic<int64_t> expected_traffic = 0;
  // Only the lowest faulty block is reported, so those above it need not go on.
  std::atomic<int64_t> lowest_faulty_block = INT64_MAX;
};

// Return addresses, innermost first.
struct StackTrace {
  std::array<void*, 32> frames;
  int depth = 0;

  void Capture();
};

// What instructions see and change. A block starts with these values.
struct CoreState {
  abi::CoreRegisters registers{};
  CoreCounts counts{};
  bool has_declared_task = false;
  bool has_task_of_key = false;
  bool is_vector_only = false;
  bool is_matmul_client = false;
  // Whether the device's compiler would insert the barriers that --cce-auto-sync stands for.
  bool has_auto_sync = true;
  bool saturates = Saturates();
  // Whether it has acted on the launch's core counts, which then must not change.
  bool has_asked_kind = false;
  bool has_counted_cores = false;
  uint32_t signal_count = 0;
  std::array<int64_t, kMemoryCount> bytes_used{};  // by InitBuffer
  int64_t most_local_bytes_used = 0;               // of the Unified Buffer, by any tensor
  int64_t bytes_copied_in = 0;
  int64_t bytes_copied_out = 0;
  bool has_copies_in_flight = false;
  ReadAhead read_ahead{};
  bool has_matched_key = false;
  std::array<uint64_t, 2> mask = {UINT64_MAX, UINT64_MAX};
  bool mask_is_count = false;
  abi::Atomic atomic = abi::Atomic::kNone;
  DType atomic_dtype = DType::kFloat32;
  std::array<std::array<uint8_t, kEventIds>, kEventKinds> set_flags{};
  std::array<uint8_t, kEventKinds> allocated_event_ids{};
  std::array<uint16_t, 4> merged_counts{};
  float deq_scale = 1;
  float accumulator = 0;
  uint32_t pad_value = 0;
  bool has_pad_value = false;
  int64_t bytes_dumped = 0;
  abi::CubeRegisters cube{};
};

class Core {
 public:
  enum class Status : uint8_t {
    kRunnable,
    kGivingWay,
    kPolling,
    kAtBarrier,
    kAwaitingFlag,
    kFinished,
    kFaulted
  };

  struct Recycle {
    void operator()(Core* core) const;
  };
  using Lease = std::unique_ptr<Core, Recycle>;

  static Lease ForNumber(LaunchState& launch, int64_t number);

  // Runs the block until it ends or must wait for others.
  void Run();

  Status status() const { return status_; }
  // In its CoreCounts.
  int64_t number() const { return number_; }
  bool is_cube() const { return is_cube_; }
  bool is_waiting() const { return status_ == Status::kAtBarrier || status_ == Status::kAwaitingFlag; }
  const CoreFlag& awaited_flag() const { return awaited_flag_; }
  // Between rounds. False if the flag is not raised yet.
  bool TryPassFlag();
  // How many blocks the barrier that it waits at needs.
  int64_t barrier_size() const { return barrier_size_; }
  void PassBarrier() { status_ = Status::kRunnable; }
  // Whether its last run did nothing to global memory but read it.
  bool is_stalled() const { return status_ == Status::kPolling && !has_progressed_; }
  // Of all that a block that has given way will go on from: its registers, its stack and its buffers.
  uint64_t Fingerprint() const;

  // Where the core is: "block 1 of 8, DataCopy at add.cpp:12". Slow.
  std::string Place() const;
  const std::string& fault() const { return fault_; }
  const Blame& blame() const { return blame_; }
  // Tells the block's observers why the launch ends where it is.
  void PublishFault(const Blame& blame, const std::string& text);

  // The rest is called on the fiber.

  // The core that is executing the instruction `name`. Outside a kernel this ends the process.
  static Core& Executing(const char* name);
  // Null outside a kernel.
  static Core* Current();

  template <class... Values>
  [[noreturn, gnu::cold, gnu::noinline]] void Fault(Mistake mistake, Pattern<sizeof...(Values)> pattern,
                                                    const Values&... values) {
    blame_.mistake = mistake;
    fault_ = Format(pattern, values...);
    AbandonHere();
  }

  template <class... Values>
  [[noreturn]] void Fault(Pattern<sizeof...(Values)> pattern, const Values&... values) {
    Fault(Mistake::kOther, pattern, values...);
  }

  // Whether observers want the events of instructions.
  bool is_checked() const { return __builtin_expect(is_checked_, false); }

  template <class Event, class... Arguments>
  void Publish(Event event, const Arguments... arguments) {
    if (is_checked()) PublishToObservers(event, arguments...);
  }

  // `describe` adds the uses to the Operation that it gets.
  template <class Describe>
  void PublishOperation(Pipe pipe, const Describe& describe) {
    if (is_checked()) DescribeAndPublish(pipe, describe);
  }

  // Of the current instruction. For observers.
  const char* instruction() const { return instruction_; }
  const CallSite& Site();
  // Where the allocation or array starts that a global operand is in. For other memory, its anchor.
  uintptr_t AllocationOf(const Use& use) const;
  // Lets the other blocks run, after which all take turns on one thread for a round.
  void GiveWay() { Suspend(Status::kGivingWay); }
  // Ends its turn in this round.
  void Yield() { Suspend(Status::kRunnable); }

  // Abandons the block from a signal handler, once that returns. It allocates nothing.
  void FaultFromSignal(void* signal_context, const char* cause, const void* address);
  // The same for a block that has timed out. Inside a library it may hold a lock, so it is abandoned when it
  // comes back from there.
  void InterruptFromSignal(void* signal_context);
  bool IsOverflowing(const void* address) const;
  const LaunchState& launch() const { return *launch_; }
  // Gives LaunchState::expected_traffic, having brought it up to date.
  int64_t ExpectedTraffic();

  void DeclareCores(const CoreCounts& counts);
  void WaitAtBarrier(int64_t participants);
  void Signal(const CoreFlag& flag, Pipe after);
  void WaitFor(const CoreFlag& flag);

  // Lets other cores see the copies that bypassed the cache. That is slow, so as on a device it happens only
  // when the kernel waits for its copies, writes a flag, or stops.
  void CompleteCopies() {
    if (state.has_copies_in_flight) FenceCopies();
  }

  const Memories& memories() const { return memories_; }
  std::span<uint8_t> unified_buffer() const { return memories_[abi::Memory::kUnified].bytes; }
  // Faults if the operand has none.
  const LocalMemory& MemoryOf(const char* role, abi::Local place);
  // The same, but only these will do.
  const LocalMemory& MemoryOf(const char* role, abi::Local place, std::initializer_list<abi::Memory> allowed);

  // Where both kinds of core run a kernel, a device leaves out the instructions of the other kind.
  bool Skips(abi::Memory memory) const;
  // The same for an instruction of the cube unit, which is a fault in a kernel that was declared without one.
  bool SkipsCubeWork();

  // Fault unless `size` bytes at the place may be used. `role` names the operand. A device knows nothing of
  // buffers, and real kernels round their counts up, so a read may go anywhere in the Unified Buffer and a
  // write up to one repeat past its own buffer. This one is for operands that must be in the Unified Buffer.
  void CheckLocal(const char* role, abi::Local place, uint64_t size, bool writes,
                  int64_t alignment = kBlockBytes) {
    const LocalMemory& memory = memories_[abi::Memory::kUnified];
    const uint64_t start = memory.AddressOf(place.data);
    // What stays within its own part of the Unified Buffer needs no closer look.
    if (start > memory.bytes.size() || (start & (alignment - 1)) != 0 || place.data > place.end ||
        size > static_cast<uint64_t>(place.end - place.data))
      CheckIn(MemoryOf(role, place, {abi::Memory::kUnified}), role, place, size, writes, alignment);
  }
  // The same for the memory that the place is in. An alignment of 0 is that memory's.
  void CheckIn(const LocalMemory& memory, const char* role, abi::Local place, uint64_t size, bool writes,
               int64_t alignment = 0);
  // A block that keeps reading is made to give way, so that the one it waits for can run.
  void CheckGlobal(const char* role, abi::Global place, uint64_t size, bool writes);

  // Runs `checks`, and adds the advice to any fault that they find.
  void WithAdvice(FunctionRef<std::string()> advice, FunctionRef<void()> checks) {
    advice_ = &advice;
    checks();
    advice_ = nullptr;
  }

  CoreState state;
  WorkSpace work_space;
  std::vector<abi::TensorShape> shapes;
  // The current base block of each Matmul object.
  std::map<const void*, std::vector<uint32_t>> cube_sums;

 private:
  Core();

  // By value, so that a caller with no observers need not put the arguments in memory.
  template <class Event, class... Arguments>
  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  [[gnu::noinline]] void PublishToObservers(Event event, const Arguments... arguments) {
    site_ = nullptr;
    for (const auto& observer : observers_) (*observer.*event)(arguments...);
  }

  template <class Describe>
  [[gnu::noinline]] void DescribeAndPublish(Pipe pipe, const Describe describe) {
    site_ = nullptr;
    operation_.Start(pipe);
    describe(operation_);
    for (const auto& observer : observers_) observer->OnOperation(operation_);
  }

  void FenceCopies();
  void ExplainSignal();
  static void Enter();
  [[noreturn]] static void ReturnFromLibrary();
  [[noreturn]] void AbandonHere();
  void Suspend(Status status);

  Memories memories_;
  Fiber fiber_;
  LaunchState* launch_ = nullptr;
  Status status_ = Status::kFinished;
  const char* instruction_ = nullptr;
  int64_t number_ = 0;
  bool is_cube_ = false;
  int64_t barrier_size_ = 0;
  CoreFlag awaited_flag_{};

  bool is_checked_ = false;
  std::vector<std::unique_ptr<BlockObserver>> observers_;
  Operation operation_;
  const CallSite* site_ = nullptr;  // of the event that is being published

  std::array<ByteRange, 8> known_global_{};  // ranges that have passed the check
  size_t known_global_count_ = 0;
  int polled_count_ = 0;
  bool has_progressed_ = false;

  StackTrace trace_;
  std::string fault_;
  const FunctionRef<std::string()>* advice_ = nullptr;
  Blame blame_;
  const char* signal_cause_ = nullptr;
  const void* signal_address_ = nullptr;
  bool is_return_diverted_ = false;
};

}  // namespace foothill::ascendc
