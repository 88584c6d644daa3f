// Follows one core through a launch, and replays it on its pipes.
#pragma once

#include <unordered_map>

#include "trace/profile/pipes.h"
#include "trace/profile/pricing.h"

namespace foothill::profile {

class LaunchProfile;

class CoreProfile final : public ascendc::BlockObserver {
 public:
  CoreProfile(LaunchProfile& launch, ascendc::Core& core, CoreRun& run);

 private:
  using Pipe = ascendc::Pipe;
  using Route = ascendc::Route;

  struct WatchedLine : Line {
    // Of its last read.
    uintptr_t read = 0;
    uint64_t progress = UINT64_MAX;
    uint64_t scalar_reads = 0;
  };

  struct Reservation {
    ByteRange bytes;
    Line* line;
  };

  void OnResume() override;
  void OnFinish() override;
  void OnOperation(const ascendc::Operation& operation) override;
  void OnCacheHint(const uint8_t* base, bool bypasses) override;
  void OnPipeReset() override;
  void OnPoolReset(ByteRange pool) override;
  void OnBuffers(ByteRange all, uint32_t count) override;
  void OnQueue(ascendc::QueueStep step, abi::Local buffer, Route route) override;
  void OnSetFlag(Route route, int id) override;
  void OnWaitFlag(Route route, int id) override;
  void OnOrder(Route route) override;
  void OnPipeBarrier(Pipe pipe) override;
  void OnSyncAll(int64_t participants) override;
  void OnSignal(Pipe after) override;
  void OnSignalled(std::span<const ascendc::SignalOrigin> origins) override;

  WatchedLine& LineHere(Pipe pipe);
  bool IsPoll(WatchedLine& line, const ascendc::Operation& operation);
  void NoteUse(ByteRange local);
  void NoteSpan(const Line& line, double begin, double end);

  LaunchProfile& launch_;
  ascendc::Core& core_;
  CoreRun& run_;
  Pipes pipes_;
  Pricing pricing_;
  std::unordered_map<uintptr_t, WatchedLine> lines_;
  std::vector<Reservation> single_buffers_;
  bool is_at_barrier_ = false;

  // A loop that waits for another core reads the same bytes again, with no progress in between. How often
  // depends on this machine's threads, so it counts once.
  uint64_t progress_ = 0;
  uint64_t scalar_reads_ = 0;
  bool is_polling_ = false;
};

}  // namespace foothill::profile
