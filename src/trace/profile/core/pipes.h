// The pipes of one core. Each runs its instructions in order, and a wait always comes after its signal in the
// program, so the time of an instruction is known as soon as it is issued.
#pragma once

#include <deque>
#include <vector>

#include "ascendc/observer.h"
#include "trace/profile/core/times.h"
#include "trace/profile/costs/costs.h"

namespace foothill::profile {

class Pipes {
 public:
  using Pipe = ascendc::Pipe;
  using Route = ascendc::Route;

  // What a wait has cost the kernel as it is written, and a second buffer would save.
  using Stall = double;

  explicit Pipes(const Costs& costs);

  // Gives its start in the kernel as it is written. `overhead` is the share of an issue and of a flag that it
  // pays. With `runs_ahead` it was issued along with the one before.
  double Run(const ascendc::Operation& operation, const Times& duration, const Times& overhead,
             bool runs_ahead);
  // When the pipe has done all that it was given, as others learn it.
  Times Done(Pipe pipe) const;
  void Wait(Pipe pipe, const Times& until);
  // The scalar unit waits for what another core has signalled at that time.
  void WaitForCore(Times signalled);

  // The scalar unit waits for all pipes. If `may_be_narrower`, one version has only the waits that the data
  // needs. Gives how long it waits.
  double Barrier(bool is_cube, bool may_be_narrower);
  // The compiler's flags make a scalar access wait for the instructions that use its bytes.
  void OrderScalarAccess(const ascendc::Operation& operation);

  void SetFlag(Route route, int id);
  Stall WaitFlag(Route route, int id);

  // The buffers in these bytes are new.
  void ForgetBuffers(ByteRange bytes);
  Stall QueueStep(ascendc::QueueStep step, const uint8_t* buffer, Route route, bool is_single);

  // Whether the vector pipe has waited for another since this was last asked.
  bool TakeVectorWait() { return std::exchange(has_vector_waited_, false); }

 private:
  struct Flag {
    Route route;
    int id;
    std::deque<Times> settings{};
    double setting_before = 0;  // with a second buffer
  };

  struct Buffer {
    const uint8_t* end;
    Times queued{};
    Times freed{};
    double freed_before = 0;
  };

  struct Access {
    ByteRange bytes;
    Pipe pipe;
    bool writes;
    uint64_t age;
    Times done;
  };

  Times& FreeAt(Pipe pipe) { return free_[static_cast<size_t>(pipe)]; }
  Flag& FlagOf(Route route, int id);
  Stall WaitForBuffer(Pipe pipe, Times freed, double freed_before);
  void OrderReadBack(const ascendc::Operation& operation);
  void StartTracking();
  Times NeededBy(const ascendc::Operation& operation) const;
  void Remember(const ascendc::Operation& operation);

  const double issue_;
  const double flag_;
  const double core_flag_;
  std::array<Times, ascendc::kPipeCount> free_{};
  std::array<Times, ascendc::kPipeCount> told_{};  // when others learn of the end of its last instruction
  bool has_vector_waited_ = true;
  ByteRange last_copied_out_;
  std::vector<Flag> flags_;
  std::vector<Buffer> buffers_;

  // Who has used which bytes. Most kernels never need it, so it starts at the first barrier or scalar access.
  bool is_tracking_ = false;
  std::vector<Access> accesses_;
  uint64_t access_count_ = 0;
  Times forgotten_{};  // when all other accesses are done
};

}  // namespace foothill::profile
