// The memory that the ranks of one machine share. It is a file with no name, so nothing is ever left behind.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "base/util/integer.h"
#include "hccl/descriptor.h"
#include "hccl/transport.h"

namespace foothill::hccl {

// Data goes through rings of slots, which fit in a core's second-level cache.
inline constexpr uint64_t kSlotCount = 4;
inline constexpr size_t kSlotSize = 128 * kKiB;
inline constexpr size_t kPairSlotSize = 64 * kKiB;

// How many slots have been filled or emptied so far. One rank writes it.
struct alignas(64) Counter {
  uint64_t Get() const { return value.load(std::memory_order_acquire); }
  void Set(uint64_t count) { value.store(count, std::memory_order_release); }

  std::atomic<uint64_t> value;
};

// A notice is read without a lock: its version is odd while it changes.
template <size_t kSize>
struct alignas(64) NoticeCell {
  std::atomic<uint64_t> version;
  std::atomic<uint64_t> size;
  std::array<std::atomic<uint64_t>, kSize / 8> words;
};

// All that belongs to one rank. It starts as zeros.
struct RankArea {
  alignas(64) Doorbell doorbell;
  Counter filled;  // of its own slots, which collectives use
  std::array<Counter, kMaxRanks> filled_for;
  std::array<Counter, kMaxRanks> emptied_from;
  std::array<NoticeCell<Topic::kLargeSize>, Topic::kLargeCount> large_notices;
  std::array<NoticeCell<Topic::kSmallSize>, Topic::CountFor(kMaxRanks) - Topic::kLargeCount> small_notices;
  alignas(4096) std::array<std::array<std::byte, kSlotSize>, kSlotCount> slots;
};

class Segment {
 public:
  // A descriptor for each rank. A rank is present for as long as its descriptor is open, in any process.
  static std::vector<Descriptor> Create(int rank_count);

  Segment(Descriptor file, int rank_count);
  ~Segment();
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;

  // Of a rank other than that of the descriptor.
  bool IsPresent(int rank) const;

  RankArea& AreaOf(int rank) const { return reinterpret_cast<RankArea*>(memory_)[rank]; }
  // The ring for sends from one rank to another takes memory only once the sender has reserved it.
  void ReservePairRing(int from, int to) const;
  std::byte* PairSlot(int from, int to, uint64_t turn) const;

 private:
  Descriptor file_;
  int rank_count_;
  std::byte* memory_;
};

}  // namespace foothill::hccl
