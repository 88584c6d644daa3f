// Runs a call on the engine, a stretch at a time through a buffer of its own. Gloo never sees the program's
// memory, since it cannot be made to let go of a message whose sender has died.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "base/system/buffer.h"
#include "hccl/call.h"
#include "hccl/network/engine.h"

namespace foothill::hccl {

class StagedCall {
 public:
  StagedCall(std::shared_ptr<Engine> engine, int rank, Call call, size_t longest);

  // Waits for the other ranks. Throws if the network fails, and after Abandon.
  void Run();
  // How far it has come in each piece.
  size_t Moved() const { return offset_; }
  // From any thread. The program's memory is not touched once this has returned.
  void Abandon();

 private:
  struct Stretches {
    std::vector<Piece> pieces;
    std::vector<size_t> sizes;
  };

  Stretches StretchesOf(const std::vector<Piece>& pieces) const;
  // Between the program's pieces and the buffer, where they lie one after the other. The first returns them.
  Piece Pack(std::span<const Piece> pieces, std::byte* to);
  void Unpack(std::span<const Piece> pieces, std::byte* from);

  std::unique_lock<std::mutex> LockMemory();

  void MoveStretch();
  void Reduce(const Stretches& sent, const Stretches& received);

  const std::shared_ptr<Engine> engine_;
  const int rank_;
  const Call call_;
  const size_t longest_;
  const size_t step_;  // of each piece
  Buffer buffer_;
  std::atomic<size_t> offset_ = 0;

  std::mutex mutex_;
  bool is_abandoned_ = false;
};

}  // namespace foothill::hccl
