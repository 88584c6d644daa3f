// Follows one core through a launch, and replays it on its pipes.
#pragma once

#include <unordered_map>

#include "trace/profile/core/pipes.h"
#include "trace/profile/core/poll_filter.h"
#include "trace/profile/core/pricing.h"

namespace foothill::profile {

class LaunchProfile;

class CoreProfile final : public ascendc::BlockObserver {
 public:
  CoreProfile(LaunchProfile& launch, ascendc::Core& core, CoreRun& run);

 private:
  using Pipe = ascendc::Pipe;
  using Route = ascendc::Route;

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

  Line& LineHere(Pipe pipe);
  void Replay(Line& line, const ascendc::Operation& operation);
  void ReplayBarrier(Line& line);
  // The core meets others.
  void EndLoops();
  void NoteSpan(const Line& line, double begin, double end);

  LaunchProfile& launch_;
  ascendc::Core& core_;
  CoreRun& run_;
  Pipes pipes_;
  Pricing pricing_;
  PollFilter polls_;
  std::unordered_map<uintptr_t, Line> lines_;
  std::vector<Reservation> single_buffers_;
  bool is_at_barrier_ = false;
};

}  // namespace foothill::profile
