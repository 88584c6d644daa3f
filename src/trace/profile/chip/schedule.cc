// All running jobs are slowed alike, so sharing only stretches the time of the schedule that has none.
#include "trace/profile/chip/schedule.h"

#include <algorithm>
#include <cmath>
#include <queue>

namespace foothill::profile {
namespace {

// (1 + demand^knee)^(1 / knee), without overflow.
double SlowdownAt(double demand, double knee) {
  const auto [less, more] = std::minmax({std::max(demand, 0.0), 1.0});
  return more * std::pow(1 + std::pow(less / more, knee), 1 / knee);
}

}  // namespace

Schedule::Schedule(std::span<const Job> jobs, int cores, double knee) {
  std::priority_queue<double, std::vector<double>, std::greater<>> free_at({}, std::vector<double>(cores));
  std::vector<std::pair<double, double>> changes;  // of the demand, with their times
  for (const Job& job : jobs) {
    const double start = starts_.emplace_back(free_at.top());
    free_at.pop();
    free_at.push(start + job.cycles);
    if (job.cycles == 0) continue;
    changes.emplace_back(start, job.memory_cycles / job.cycles);
    changes.emplace_back(start + job.cycles, -job.memory_cycles / job.cycles);
  }
  std::ranges::sort(changes);
  knots_.push_back({0, 0});
  double demand = 0;
  for (const auto& [time, change] : changes) {
    const Knot last = knots_.back();
    if (time > last.unshared)
      knots_.push_back({time, last.shared + (time - last.unshared) * SlowdownAt(demand, knee)});
    demand += change;
  }
}

double Schedule::TimeOf(size_t job, double cycles) const {
  const double time = starts_[job] + cycles;
  const auto after = std::ranges::upper_bound(knots_, time, {}, &Knot::unshared);
  if (after == knots_.end()) return end();
  const Knot before = after[-1];
  return std::lerp(before.shared, after->shared,
                   (time - before.unshared) / (after->unshared - before.unshared));
}

}  // namespace foothill::profile
