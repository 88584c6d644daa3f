// Puts the blocks of a launch on the chip's cores, and slows them where they want more than the memory gives.
#pragma once

#include <span>
#include <vector>

namespace foothill::profile {

// A block's traffic is taken to be even over its run.
struct Job {
  double cycles;         // if it had the memory to itself
  double memory_cycles;  // for how long its traffic would take up the whole memory
};

class Schedule {
 public:
  // Each job starts on the first core that is free.
  Schedule(std::span<const Job> jobs, int cores, double knee);

  double end() const { return knots_.back().shared; }
  // If the memory had no limit.
  double unshared_end() const { return knots_.back().unshared; }
  // When the job has done so many of its own cycles.
  double TimeOf(size_t job, double cycles) const;

 private:
  struct Knot {
    double unshared;
    double shared;
  };

  std::vector<double> starts_;
  std::vector<Knot> knots_;
};

}  // namespace foothill::profile
