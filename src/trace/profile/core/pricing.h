// Counts each instruction of one core, and tells how long its pipe takes for it in each version of the
// kernel.
#pragma once

#include <optional>

#include "ascendc/core.h"
#include "trace/profile/core/core_run.h"
#include "trace/profile/core/touched_lines.h"
#include "trace/profile/costs/costs.h"

namespace foothill::profile {

// What one core has done at one line.
struct Line {
  SiteKey key;
  Counts counts{};
  double cycles = 0;
  ByAdvice<double> stakes{};

  // How it walks through memory.
  uintptr_t address = 0;
  int64_t size = 0;  // of its last copy, or the fewest lanes that it has used
  int64_t step = 0;
  uint64_t stretch = UINT64_MAX;  // in which it last ran
  int64_t run_length = 0;         // of scalar accesses in even steps
  int64_t narrow_copies = 0;
  TouchedLines::Cursor cursor{};
  std::optional<Figure> repeat{};
};

// The lines of global memory that a launch has read, and those that it has written.
using Footprint = std::array<TouchedLines, 2>;

class Pricing {
 public:
  Pricing(const Costs& costs, ascendc::Core& core, Footprint& footprint, CoreRun& run)
      : costs_(costs), core_(core), footprint_(footprint), run_(run) {}

  Times Price(Line& line, const ascendc::Operation& operation, bool has_vector_waited);

  // The share of its issue and of its flag that the instruction pays in each version.
  Times OverheadOf(const Times& duration) const;

  // In a local memory.
  void NoteReserved(ByteRange bytes);
  void NoteWritten(ByteRange bytes);
  bool CanTilesGrow() const { return GrowthThatFits(growing_memory_) > 1; }

  // A stretch is a run of copies or scalar accesses with no other instruction or wait in it.
  void EndStretch() { ++stretch_; }
  void NoteVectorBarrier() { is_after_vector_barrier_ = true; }
  void NoteCacheHint(const uint8_t* base, bool bypasses);

 private:
  Times PriceAccess(Line& line, const ascendc::Use& element);
  Times PriceVector(Line& line, const ascendc::Operation& operation, bool has_waited);
  Times PriceProduct(Line& line, const ascendc::Operation& operation);
  Times PriceRequest(Line& line, const ascendc::Operation& operation);
  Times PriceCopy(Line& line, const ascendc::Operation& operation);
  Times PriceGlobalCopy(Line& line, const ascendc::Use& global, Storage local, const CopyPath& path);
  // Saves the start of a copy that could be part of a larger one.
  void JoinCopies(Line& line, Times& times, const ascendc::Use& global, int64_t bytes, Storage local,
                  double start);
  // How many times over the memory has room for all that the core has written there.
  int64_t GrowthThatFits(Storage local) const;
  bool DependsOnLastVector(const ascendc::Operation& operation);
  void NoteTraffic(Line& line, const ascendc::Use& global, uintptr_t allocation, int64_t bytes);
  const ascendc::LocalMemory& MemoryAt(uintptr_t address) const {
    return *core_.memories().Find(reinterpret_cast<const void*>(address));
  }
  Storage StorageOf(const ascendc::Use& use) const;

  const Costs& costs_;
  ascendc::Core& core_;
  Footprint& footprint_;
  CoreRun& run_;
  uint64_t stretch_ = 0;
  // With larger copies, so many of the kernel's tiles would be one. Its largest copies that repeat tell.
  double tile_growth_ = 1;
  int64_t tile_bytes_ = 0;
  Storage growing_memory_ = Storage::kUnified;
  TouchedLines local_lines_;
  TouchedLines::Cursor local_cursor_;
  std::array<int64_t, ascendc::kMemoryCount> written_lines_{};
  bool is_after_vector_barrier_ = false;
  ByteRange last_vector_result_;
  std::vector<const uint8_t*> bypassing_;
};

}  // namespace foothill::profile
