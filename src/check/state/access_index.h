// What unfinished launches read and write, by address and by launch.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/debug/call_site.h"
#include "base/util/function_ref.h"
#include "check/state/clock.h"
#include "check/state/range_set.h"

namespace foothill::check {

struct Launch {
  bool IsOnStream() const { return position.at.chain != nullptr; }
  bool IsAfter(const Launch& other) const { return position.Covers(other.position.at); }
  // "stream 2"
  const std::string& StreamName() const { return *stream_name; }

  const CallSite* site;
  uint64_t serial;  // among all launches
  // Both are empty if the call itself does the work.
  std::shared_ptr<const std::string> stream_name{};
  Position position{};
  bool has_begun = false;
};

struct StreamAccess {
  // Of some sorted runs, which must not be empty.
  static StreamAccess OfRuns(std::shared_ptr<Launch> launch, std::string name, std::vector<ByteRange> runs,
                             bool writes);

  // Some bytes that both may touch.
  std::optional<ByteRange> FindCommon(const StreamAccess& other) const;
  // Of the stretches that it is sure to touch, unless they are many.
  void ForEachRun(FunctionRef<void(ByteRange)> visit) const;

  std::shared_ptr<Launch> launch;
  std::string name;
  View view;
  ByteRange bytes;  // the bounds of the view
  bool writes;
  // If there are any, it touches only these parts of the view.
  std::shared_ptr<const std::vector<ByteRange>> runs{};
  bool is_vague = false;  // it touches some parts of the view, and nobody knows which
  bool is_pinned = false;
};

class AccessIndex {
 public:
  using Visit = FunctionRef<void(const StreamAccess&)>;

  // It takes the place of an earlier one of its chain to the same bytes, so a loop adds nothing.
  void Add(StreamAccess access);

  // The writes, and perhaps the reads, whose bounds reach into `bytes`.
  void ForEachIn(ByteRange bytes, bool with_reads, Visit visit) const;

  size_t CountOn(const Chain& chain) const;
  // The number of the chain's first launch that has an access. It must have one.
  uint64_t OldestOn(const Chain& chain) const { return by_chain_.at(chain.id).begin()->first; }

  // These give `dropped` each access before it goes.
  void DropUpTo(const Chain& chain, uint64_t number, Visit dropped);
  void DropIn(ByteRange bytes);

 private:
  struct Key {
    auto operator<=>(const Key&) const = default;

    uintptr_t begin;
    uintptr_t end;
    uint64_t chain;
    uint64_t shape;  // a hash
    bool writes;
  };
  using Shelf = std::map<Key, StreamAccess>;

  // A search must start early enough for the longest access, so each shelf has those of about one length:
  // less than 2^(kBitsPerShelf * (n + 1)) bytes for shelf n.
  static constexpr int kBitsPerShelf = 3;
  static constexpr int kShelves = 20;

  static Key KeyOf(const StreamAccess& access);
  Shelf& ShelfOf(const Key& key);

  std::array<std::array<Shelf, kShelves>, 2> shelves_;               // of reads, and of writes
  std::map<uint64_t, std::set<std::pair<uint64_t, Key>>> by_chain_;  // by id; then by number. None is empty
};

}  // namespace foothill::check
