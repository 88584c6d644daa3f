#include "trace/profile/core/pricing.h"

#include <algorithm>

#include "trace/profile/costs/banks.h"
#include "trace/profile/costs/matmul_request.h"

namespace foothill::profile {
namespace {

using ascendc::kRepeatBytes;
using ascendc::Operation;
using ascendc::Pipe;
using ascendc::Use;

constexpr uintptr_t kScalarCacheLine = 64;
// Fewer scalar accesses in a row are not worth a vector instruction.
constexpr int64_t kShortestScalarLoop = 16;
constexpr size_t kMostNarrowSamples = 64;
constexpr size_t kMostBypassingTensors = 256;

// More cores would shorten only the part of a pass that grows with its data.
Times Lasting(bool is_of_first_pass, double fixed, double growing) {
  Times times = Times::Of(fixed + growing, /*is_of_first_pass=*/false);
  if (is_of_first_pass) times[kOnePass] = fixed;
  return times;
}

bool IsNew(const Line& line) { return line.counts.instructions == 0; }

void Save(Line& line, Times& times, Advice advice, double cycles) {
  times[advice] -= cycles;
  line.stakes[advice] += cycles;
}

}  // namespace

Times Pricing::Price(Line& line, const Operation& operation, bool has_vector_waited) {
  const Pipe pipe = operation.pipe;
  const Times times = pipe == Pipe::kScalar         ? PriceAccess(line, operation.uses()[0])
                      : operation.matmul != nullptr ? PriceRequest(line, operation)
                      : pipe == Pipe::kVector       ? PriceVector(line, operation, has_vector_waited)
                      : pipe == Pipe::kCube         ? PriceProduct(line, operation)
                                                    : PriceCopy(line, operation);
  line.cycles += times[kAsWritten];
  run_.busy[static_cast<size_t>(pipe)] += times[kAsWritten];
  if (!operation.is_continued) ++line.counts.instructions;
  return times;
}

Times Pricing::OverheadOf(const Times& duration) const {
  Times shares = Times::Of(1, /*is_of_first_pass=*/duration[kOnePass] > 0);
  shares[Advice::kSmallCopies] = 1 / tile_growth_;
  return shares;
}

void Pricing::NoteReserved(ByteRange bytes) {
  const ascendc::LocalMemory& memory = MemoryAt(bytes.begin);
  int64_t& peak = run_.peak_bytes[static_cast<size_t>(memory.kind)];
  peak = std::max(peak, static_cast<int64_t>(bytes.end - memory.range().begin));
}

void Pricing::NoteWritten(ByteRange bytes) {
  NoteReserved(bytes);
  const ascendc::LocalMemory& memory = MemoryAt(bytes.begin);
  written_lines_[static_cast<size_t>(memory.kind)] +=
      local_lines_.Touch(local_cursor_, memory.range().begin, bytes);
}

int64_t Pricing::GrowthThatFits(Storage local) const {
  const auto room = std::ssize(core_.memories()[static_cast<abi::Memory>(local)].bytes);
  return room / kLineBytes / std::max<int64_t>(written_lines_[static_cast<size_t>(local)], 1);
}

void Pricing::NoteCacheHint(const uint8_t* base, bool bypasses) {
  std::erase(bypassing_, base);
  if (bypassing_.size() == kMostBypassingTensors) bypassing_.erase(bypassing_.begin());
  if (bypasses) bypassing_.push_back(base);
}

Times Pricing::PriceAccess(Line& line, const Use& element) {
  const ByteRange bytes = element.runs[0];
  const auto size = static_cast<int64_t>(bytes.size());
  double cycles = costs_.scalar_access.value;
  if (!element.is_local) {
    const uintptr_t allocation = core_.AllocationOf(element);
    if ((bytes.begin - allocation) / kScalarCacheLine != (line.address - allocation) / kScalarCacheLine)
      cycles += costs_.Path(Storage::kGlobal, Storage::kUnified).start;
  }
  ++line.counts.scalar_accesses;
  line.counts.bytes += size;
  if (costs_.scalar_access.is_guess) run_.guessed += cycles;
  Times times = Lasting(line.counts.instructions < kShortestScalarLoop, cycles, 0);

  const auto step = static_cast<int64_t>(bytes.begin - std::exchange(line.address, bytes.begin));
  const bool is_even = std::exchange(line.step, step) == step && step != 0;
  const bool is_in_loop = std::exchange(line.stretch, stretch_) == stretch_;
  line.run_length = is_even && is_in_loop ? line.run_length + 1 : 0;
  // A copy's rate is the least that a vector instruction would get its elements at.
  if (line.run_length >= kShortestScalarLoop)
    Save(line, times, Advice::kScalarLoop,
         std::max(cycles - static_cast<double>(size) / costs_.Path(Storage::kGlobal, Storage::kUnified).rate,
                  0.0));
  return times;
}

bool Pricing::DependsOnLastVector(const Operation& operation) {
  const bool depends = std::ranges::any_of(operation.uses(), [&](const Use& use) {
    return !use.runs.empty() && use.Bounds().Intersects(last_vector_result_);
  });
  const Use* result = operation.result();
  last_vector_result_ = result != nullptr ? result->Bounds() : ByteRange{};
  return depends;
}

Times Pricing::PriceVector(Line& line, const Operation& operation, bool has_waited) {
  EndStretch();
  ascendc::LaneCounts lanes = operation.lanes;
  if (lanes.repeats == 0) {  // it has no mask, and is taken to work on lanes of 32 bits
    int64_t bytes = 0;
    for (const Use& use : operation.uses()) bytes = std::max(bytes, use.ByteCount());
    lanes = {CeilDiv(bytes, kRepeatBytes), kRepeatBytes / 4, CeilDiv<int64_t>(bytes, 4)};
  }
  if (!line.repeat) line.repeat = costs_.Repeat(core_.instruction(), lanes.per_repeat > kRepeatBytes / 4);
  const double unit = line.repeat->value;
  const double plain = static_cast<double>(lanes.repeats) * unit;
  const bool has_banks = operation.lanes.repeats > 0 && costs_.chip.family == &kAtlasA2;
  const BankCycles banks = has_banks ? CountBankCycles(operation, unit) : BankCycles{plain, plain, 0};

  // The compiler puts a barrier between instructions that depend on each other.
  const bool depends = DependsOnLastVector(operation);
  const bool is_after_barrier = std::exchange(is_after_vector_barrier_, false) || depends;
  const double start = has_waited ? costs_.vector_start : is_after_barrier ? costs_.vector_latency : 0;
  const double cycles = std::max(banks.as_placed, costs_.vector_least);
  // A loop over ever fewer lanes folds one tile.
  const bool is_of_first_pass = IsNew(line) || lanes.used < line.size;
  if (is_of_first_pass) line.size = lanes.used;
  Times times = Lasting(is_of_first_pass, start + costs_.vector_least, cycles - costs_.vector_least);
  times[Advice::kSmallCopies] -= start - start / tile_growth_;
  Save(line, times, Advice::kBankConflicts, cycles - std::max(banks.at_best, costs_.vector_least));

  Counts& counts = line.counts;
  counts.repeats += lanes.repeats;
  counts.lanes_used += lanes.used;
  counts.lanes_offered += lanes.repeats * lanes.per_repeat;
  counts.operations += lanes.used;
  counts.bank_conflicts += banks.conflicts;
  if (const Use* result = operation.result()) counts.bytes += result->ByteCount();
  run_.pure_vector += unit * static_cast<double>(lanes.used) / static_cast<double>(lanes.per_repeat);
  if (line.repeat->is_guess) run_.guessed += cycles;
  return times;
}

Times Pricing::PriceProduct(Line& line, const Operation& operation) {
  EndStretch();
  const ascendc::CubeWork& work = operation.product;
  const double cycles = costs_.ProductCycles(work.m, work.n, work.k, work.factor_bits);
  line.counts.operations += 2 * work.m * work.n * work.k;
  line.counts.bytes += operation.result()->ByteCount();
  run_.pure_cube += cycles;
  run_.uses_cube = true;
  return Lasting(IsNew(line), costs_.mmad_start, cycles);
}

Times Pricing::PriceRequest(Line& line, const Operation& operation) {
  EndStretch();
  const RequestCost cost = CostOfRequest(operation, costs_);
  const ascendc::CubeWork& work = operation.product;
  if (work.m > 0) line.counts.operations += 2 * work.m * work.n * work.k;
  line.counts.bytes += cost.bytes_in;
  run_.traffic.in += cost.bytes_in;
  for (const Use& use : operation.uses()) {
    const int64_t written = use.writes ? use.ByteCount() : 0;
    line.counts.bytes += written;
    if (!use.is_local) NoteTraffic(line, use, core_.AllocationOf(use), written);
  }
  run_.pure_cube += cost.cube_cycles;
  run_.uses_cube = true;
  return Lasting(IsNew(line), cost.fixed_cycles, cost.cycles - cost.fixed_cycles);
}

Storage Pricing::StorageOf(const Use& use) const {
  return use.is_local ? static_cast<Storage>(MemoryAt(use.runs[0].begin).kind) : Storage::kGlobal;
}

Times Pricing::PriceCopy(Line& line, const Operation& operation) {
  const Use& result = *operation.result();
  const Use* source = operation.sources().empty() ? nullptr : operation.sources().data();
  // Patches that are all padding read nothing.
  const Storage from = source != nullptr && !source->runs.empty() ? StorageOf(*source) : Storage::kNone;
  const Storage to = StorageOf(result);
  const bool converts = operation.makes_fractals && from == Storage::kGlobal && to == Storage::kL1;
  CopyPath path = converts ? costs_.rows_to_fractals : costs_.Path(from, to);
  if (operation.is_continued) path.start = 0;
  Times times;
  if (from == Storage::kGlobal) {
    times = PriceGlobalCopy(line, *source, to, path);
  } else if (to == Storage::kGlobal) {
    times = PriceGlobalCopy(line, result, from, path);
  } else {
    EndStretch();
    line.counts.bytes += result.ByteCount();
    times = Lasting(IsNew(line), path.start, static_cast<double>(result.ByteCount()) / path.rate);
  }
  if (path.is_guess) run_.guessed += times[kAsWritten];
  return times;
}

Times Pricing::PriceGlobalCopy(Line& line, const Use& global, Storage local, const CopyPath& path) {
  const uintptr_t allocation = core_.AllocationOf(global);
  const ByteRange first = global.runs[0];
  int64_t bytes = 0;
  int64_t carried = 0;
  int64_t misaligned = 0;
  bool could_be_aligned = true;
  for (const ByteRange& row : global.runs) {
    const auto size = static_cast<int64_t>(row.size());
    const auto offset = static_cast<int64_t>((row.begin - allocation) % kLineBytes);
    bytes += size;
    carried += RoundUp(size, path.width);
    if (offset != 0 && offset + size > kLineBytes) misaligned += size;
    could_be_aligned = could_be_aligned && (row.begin - first.begin) % kLineBytes == 0;
  }
  const double waste = static_cast<double>(misaligned) * std::max(1 / costs_.misaligned_rate - 1, 0.0);
  const double moving = (static_cast<double>(carried) + waste) / path.rate;
  Times times = Lasting(IsNew(line), path.start, moving);
  run_.traffic.waste += waste;
  if (could_be_aligned) {
    run_.traffic.avoidable_waste += waste;
    Save(line, times, Advice::kMisalignedCopies, waste / path.rate);
  }
  JoinCopies(line, times, global, bytes, local, path.start);

  if (local == Storage::kUnified && first.size() < kLineBytes) {
    run_.narrow_cycles += moving;
    if (run_.first_narrow_copies.size() < kMostNarrowSamples)
      run_.first_narrow_copies.push_back(
          {line.key, line.narrow_copies++, first.begin - (first.begin - allocation) % kLineBytes, moving});
  }
  NoteTraffic(line, global, allocation, bytes);
  line.counts.Add({.bytes = bytes,
                   .copies = 1,
                   .small_copies = bytes < kAdvisedCopyBytes ? 1 : 0,
                   .misaligned_copies = misaligned > 0 ? 1 : 0,
                   .smallest_copy = bytes,
                   .largest_copy = bytes});
  return times;
}

void Pricing::JoinCopies(Line& line, Times& times, const Use& global, int64_t bytes, Storage local,
                         double start) {
  const uintptr_t address = global.runs[0].begin;
  const auto step = static_cast<int64_t>(address - std::exchange(line.address, address));
  const int64_t size_before = std::exchange(line.size, bytes);
  const bool is_in_loop = std::exchange(line.stretch, stretch_) == stretch_;
  // Copies from places that the data chooses cannot be joined.
  const bool is_even = (std::exchange(line.step, step) == step && step != 0) || step == size_before;
  if (is_in_loop && is_even && step >= bytes && bytes == size_before && global.runs.size() == 1)
    return Save(line, times, Advice::kCopyLoop, start);

  // Tiles can grow only while all buffers still fit. A short last one counts as the one before it.
  const int64_t tile = std::max(bytes, size_before);
  const int64_t fitting = GrowthThatFits(local);
  const auto growth = static_cast<double>(
      is_even && !is_in_loop ? std::clamp<int64_t>(fitting, 1, CeilDiv(kAdvisedCopyBytes, tile)) : 1);
  Save(line, times, Advice::kSmallCopies, start - start / growth);
  if (growth > 1) growing_memory_ = local;
  if (IsNew(line) || 2 * tile < tile_bytes_) return;
  tile_bytes_ = std::max(tile_bytes_, tile);
  tile_growth_ = growth;
}

void Pricing::NoteTraffic(Line& line, const Use& global, uintptr_t allocation, int64_t bytes) {
  Traffic& traffic = run_.traffic;
  (global.writes ? traffic.out : traffic.in) += bytes;
  if (bytes > 0 && std::ranges::count(bypassing_, global.anchor) > 0) {
    traffic.past_l2 += bytes;
    return;
  }
  TouchedLines& touched = footprint_[global.writes ? 1 : 0];
  for (const ByteRange& row : global.runs) traffic.fresh_lines += touched.Touch(line.cursor, allocation, row);
}

}  // namespace foothill::profile
