// The estimate of a launch, from the replays of its cores and what they share: a block's cube, L2, the
// memory, and lines of global memory.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "ascendc/core_counts.h"
#include "trace/profile/chip/schedule.h"
#include "trace/profile/core/core_run.h"
#include "trace/profile/costs/costs.h"

namespace foothill::profile {

class ChipModel {
 public:
  // `runs` are by the cores' numbers, and must outlive it.
  ChipModel(const Costs& costs, const ascendc::CoreCounts& counts, const std::deque<CoreRun>& runs);

  Estimate MakeEstimate() const;
  // From the start of the launch, for a time of a core's own replay.
  double TimeOf(int64_t core, double cycles) const;
  // What each line loses to other cores in the same lines of memory, among the copies that were sampled.
  const std::map<SiteKey, double>& shared_line_stakes() const { return shared_line_stakes_; }

 private:
  struct Block {
    Times end;                // of its last core
    double matmul = 0;        // of all its cores, which share one cube
    double first_matmul = 0;  // the same in one pass
    Times after_matmul;       // what the core that is served last still has to do
    double queueing = 0;      // for lines that other cores use
    double bytes = 0;         // with what misalignment adds
    double avoidable_bytes = 0;
    // Beyond one pass, and without waits for other blocks. That of the vector cores is their mean.
    double vector_work = 0;
    double cube_work = 0;

    double Cycles(size_t version) const;
    // The cycles that other blocks could take over.
    double Work() const;
  };

  void ShareMemory();
  std::vector<double> QueueingOfCores();
  Schedule Play(size_t version, bool queues = true) const;
  void AddGainOfCores(Estimate& estimate) const;
  void AddBusyTimes(Estimate& estimate) const;

  const Costs& costs_;
  const ascendc::CoreCounts counts_;
  const std::deque<CoreRun>& runs_;
  bool uses_cube_;
  int slots_;  // how many blocks run at once
  double launch_;
  double memory_bytes_ = 0;
  double bandwidth_cycles_ = 0;
  double memory_cycles_per_byte_ = 0;
  std::map<SiteKey, double> shared_line_stakes_;
  std::vector<Block> blocks_;
  std::optional<Schedule> schedule_;  // of the kernel as it is written
};

}  // namespace foothill::profile
