#include "trace/profile/record.h"

#include <algorithm>

namespace foothill::profile {
namespace {

void AddEach(ByAdvice<int64_t>& sums, const ByAdvice<int64_t>& more) {
  std::ranges::transform(sums.values, more.values, sums.values.begin(), std::plus());
}

}  // namespace

void Counts::Add(const Counts& other) {
  if (other.copies > 0) {
    smallest_copy = copies > 0 ? std::min(smallest_copy, other.smallest_copy) : other.smallest_copy;
    largest_copy = std::max(largest_copy, other.largest_copy);
  }
  instructions += other.instructions;
  bytes += other.bytes;
  operations += other.operations;
  copies += other.copies;
  small_copies += other.small_copies;
  misaligned_copies += other.misaligned_copies;
  lanes_used += other.lanes_used;
  lanes_offered += other.lanes_offered;
  repeats += other.repeats;
  bank_conflicts += other.bank_conflicts;
  scalar_accesses += other.scalar_accesses;
}

void LineTotals::Add(const LineTotals& other) {
  counts.Add(other.counts);
  cycles += other.cycles;
  AddEach(stakes, other.stakes);
}

void Estimate::Add(const Estimate& other) {
  total += other.total;
  launch += other.launch;
  bandwidth += other.bandwidth;
  memory_roof += other.memory_roof;
  compute_roof += other.compute_roof;
  memory_bytes += other.memory_bytes;
  worked += other.worked;
  guessed += other.guessed;
  for (const auto& [pipe, cycles] : other.busy) busy[pipe] += cycles;
  AddEach(gains, other.gains);
}

int64_t LaunchRecord::Weight() const {
  return megahertz > 0 ? estimate.total : balance[0].total + balance[1].total;
}

}  // namespace foothill::profile
