#include "trace/profile/chip/chip_model.h"

#include <algorithm>
#include <cmath>

namespace foothill::profile {
namespace {

using ascendc::Pipe;

// A block with less than this share of the busiest one's work is as good as idle.
constexpr double kLeastWork = 0.1;

}  // namespace

std::string PipeName(Pipe pipe, bool is_cube) {
  if (pipe == Pipe::kMatmul) return "Matmul";
  const bool is_on_both = pipe == Pipe::kScalar || pipe == Pipe::kMte2 || pipe == Pipe::kMte3;
  return (is_cube && is_on_both ? "cube " : "") + ToText(pipe);
}

double ChipModel::Block::Cycles(size_t version) const {
  return std::max(end[version], (version == kOnePass ? first_matmul : matmul) + after_matmul[version]);
}

double ChipModel::Block::Work() const {
  const double of_matmul = matmul + after_matmul[kAsWritten] - Cycles(kOnePass);
  return std::max({vector_work, cube_work, of_matmul, 0.0}) + queueing;
}

ChipModel::ChipModel(const Costs& costs, const ascendc::CoreCounts& counts, const std::deque<CoreRun>& runs)
    : costs_(costs),
      counts_(counts),
      runs_(runs),
      uses_cube_(counts != ascendc::CoreCounts{counts.blocks} ||
                 std::ranges::any_of(runs, &CoreRun::uses_cube)),
      slots_(uses_cube_ ? costs.chip.cube_cores : costs.chip.vector_cores()),
      launch_(uses_cube_ ? costs.cube_launch : costs.vector_launch),
      blocks_(counts.blocks) {
  ShareMemory();
  const std::vector<double> queueing = QueueingOfCores();
  // Where there are two kinds of core, one may well wait for the other.
  const bool has_one_kind = counts.cubes_per_block == 0 || counts.vectors_per_block == 0;
  for (int64_t core = 0; core < counts.size(); ++core) {
    const CoreRun& run = runs[core];
    Block& block = blocks_[counts.BlockOf(core)];
    block.end.RaiseTo(run.end);
    if (const double matmul = run.busy[static_cast<size_t>(Pipe::kMatmul)]; matmul > 0) {
      for (size_t version = 0; version < kVersionCount; ++version) {
        const double rest = run.end[version] - run.matmul_end[version];
        block.after_matmul[version] = block.matmul > 0 ? std::min(block.after_matmul[version], rest) : rest;
      }
      block.matmul += matmul;
      block.first_matmul += run.first_matmul;
    }
    block.queueing = std::max(block.queueing, queueing[core]);
    block.bytes += static_cast<double>(run.traffic.in + run.traffic.out) + run.traffic.waste;
    block.avoidable_bytes += run.traffic.avoidable_waste;
    const double work = run.end[kAsWritten] - run.end[kOnePass] - (has_one_kind ? run.idle_at_barriers : 0);
    (run.is_cube ? block.cube_work : block.vector_work) +=
        run.is_cube ? work : work / counts.vectors_per_block;
  }
  schedule_ = Play(kAsWritten);
}

// L2 starts empty. What is touched again is still there, unless the launch touches more than L2 holds.
void ChipModel::ShareMemory() {
  Traffic all;
  for (const CoreRun& run : runs_) {
    all.in += run.traffic.in;
    all.out += run.traffic.out;
    all.past_l2 += run.traffic.past_l2;
    all.fresh_lines += run.traffic.fresh_lines;
  }
  const auto bytes = static_cast<double>(all.in + all.out);
  if (bytes == 0) return;
  const double cached = bytes - static_cast<double>(all.past_l2);
  const double fresh = std::min(cached, static_cast<double>(all.fresh_lines * kLineBytes));
  const double hit_rate = std::min(static_cast<double>(costs_.chip.l2_bytes) / std::max(fresh, 1.0), 1.0);
  memory_bytes_ = bytes - (cached - fresh) * hit_rate;
  bandwidth_cycles_ = std::max(memory_bytes_ / costs_.memory_rate, bytes / costs_.l2_rate);
  memory_cycles_per_byte_ = bandwidth_cycles_ / costs_.memory_efficiency / bytes;
}

// A line of memory serves one core at a time. Cores are taken to be in step, so they meet where the same copy
// of each starts in the same line.
std::vector<double> ChipModel::QueueingOfCores() {
  std::map<std::tuple<const CallSite*, int64_t, uintptr_t>, int> meetings;
  for (const CoreRun& run : runs_) {
    for (const NarrowCopy& copy : run.first_narrow_copies)
      ++meetings[{copy.line.site, copy.turn, copy.first_line}];
  }
  std::vector<double> queueing;
  double rate = 0;  // a core without samples has that of the one before
  for (const CoreRun& run : runs_) {
    double sampled = 0;
    double waits = 0;
    for (const NarrowCopy& copy : run.first_narrow_copies) {
      const double wait = copy.cycles * (meetings[{copy.line.site, copy.turn, copy.first_line}] - 1);
      sampled += copy.cycles;
      waits += wait;
      shared_line_stakes_[copy.line] += wait;
    }
    if (sampled > 0) rate = waits / sampled;
    queueing.push_back(rate * run.narrow_cycles);
  }
  return queueing;
}

Schedule ChipModel::Play(size_t version, bool queues) const {
  const bool is_aligned = version == static_cast<size_t>(Advice::kMisalignedCopies);
  std::vector<Job> jobs;
  jobs.reserve(blocks_.size());
  for (const Block& block : blocks_) {
    jobs.push_back({block.Cycles(version) + (queues ? block.queueing : 0),
                    (block.bytes - (is_aligned ? block.avoidable_bytes : 0)) * memory_cycles_per_byte_});
  }
  return {jobs, slots_, costs_.memory_knee};
}

double ChipModel::TimeOf(int64_t core, double cycles) const {
  const int64_t index = counts_.BlockOf(core);
  const Block& block = blocks_[index];
  const double own = block.end[kAsWritten];
  return launch_ +
         schedule_->TimeOf(index, own > 0 ? cycles * (block.Cycles(kAsWritten) + block.queueing) / own : 0);
}

Estimate ChipModel::MakeEstimate() const {
  const double body = schedule_->end();
  Estimate estimate;
  estimate.total = std::llround(launch_ + body);
  estimate.launch = std::llround(launch_);
  estimate.bandwidth = std::llround(bandwidth_cycles_ / costs_.memory_efficiency);
  estimate.memory_bytes = std::llround(memory_bytes_);
  estimate.memory_roof = std::llround(memory_bytes_ / costs_.memory_rate);
  double vector = 0;
  double cube = 0;
  for (const CoreRun& run : runs_) {
    vector += run.pure_vector / costs_.chip.vector_cores();
    cube += run.pure_cube / costs_.chip.cube_cores;
    estimate.guessed += std::llround(run.guessed);
    for (const double cycles : run.busy) estimate.worked += std::llround(cycles);
  }
  estimate.compute_roof = std::llround(std::max(vector, cube));
  const auto gain = [&](const Schedule& better) { return std::llround(std::max(body - better.end(), 0.0)); };
  for (size_t version = 0; version < kAsWritten; ++version)
    estimate.gains.values[version] = gain(Play(version));
  estimate.gains[Advice::kSharedLines] = gain(Play(kAsWritten, /*queues=*/false));
  AddGainOfCores(estimate);
  AddBusyTimes(estimate);
  return estimate;
}

void ChipModel::AddGainOfCores(Estimate& estimate) const {
  double work = 0;
  double most = 0;
  double bytes = 0;
  for (const Block& block : blocks_) {
    work += block.Work();
    most = std::max(most, block.Work());
    bytes += block.bytes;
  }
  std::vector<double> passes;  // of the blocks that work, the longest first
  for (const Block& block : blocks_) {
    if (block.Work() >= kLeastWork * most) passes.push_back(block.Cycles(kOnePass));
  }
  std::ranges::sort(passes, std::greater());
  const auto working = static_cast<double>(passes.size());
  // Starting a core takes time too, so another is worth it only for as much work as a launch takes.
  const double cores = std::min<double>(slots_, std::max(working, std::floor(work / std::max(launch_, 1.0))));
  const double waves = std::max(std::floor(working / cores), 1.0);
  passes.resize(static_cast<size_t>(cores), double{passes.back()});
  std::vector<Job> even;
  even.reserve(passes.size());
  for (const double pass : passes)
    even.push_back({waves * pass + work / cores, bytes * memory_cycles_per_byte_ / cores});
  const double gain = schedule_->end() - Schedule(even, slots_, costs_.memory_knee).end();
  estimate.gains[working < cores ? Advice::kIdleCores : Advice::kUnevenCores] =
      std::llround(std::max(gain, 0.0));
}

void ChipModel::AddBusyTimes(Estimate& estimate) const {
  struct Load {
    double most = 0;
    double total = 0;
    bool waits_for_memory = false;
  };
  std::map<std::string, Load> loads;
  for (int64_t core = 0; core < counts_.size(); ++core) {
    const CoreRun& run = runs_[core];
    for (size_t index = 0; index < run.busy.size(); ++index) {
      if (run.busy[index] == 0) continue;
      const auto pipe = static_cast<Pipe>(index);
      const bool is_shared = pipe == Pipe::kMatmul;
      const int per_block = is_shared || run.is_cube ? 1 : counts_.vectors_per_block;
      Load& load = loads[PipeName(pipe, run.is_cube)];
      load.most = std::max(load.most, is_shared ? blocks_[counts_.BlockOf(core)].matmul : run.busy[index]);
      load.total += run.busy[index] / (slots_ * per_block);
      load.waits_for_memory = UsesGlobalMemory(pipe);
    }
  }
  const double stretch = schedule_->end() / std::max(Play(kAsWritten, /*queues=*/false).unshared_end(), 1.0);
  for (const auto& [name, load] : loads)
    estimate.busy[name] =
        std::llround(std::max(load.most, load.total) * (load.waits_for_memory ? stretch : 1));
}

}  // namespace foothill::profile
