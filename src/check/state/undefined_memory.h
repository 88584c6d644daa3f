// Which bytes of device memory hold no defined value. Everything needs the checkers' lock.
//
// This is known exactly, whatever the bytes hold, as long as every write is announced. A kernel's stores
// through raw pointers are not. So before a kernel can reach some pages they are exposed: their unwritten
// bytes get a pattern of noise, which differs from place to place, and they count as unwritten only while
// they hold it. What a kernel copies out of undefined parts of its Unified Buffer is tainted, whatever it
// holds.
#pragma once

#include <map>
#include <optional>

#include "check/report/reporter.h"
#include "check/state/range_set.h"

namespace foothill::check {

class UndefinedMemory {
 public:
  static UndefinedMemory& Get();

  // What is exposed of these bytes must be accessible, here and in the searches below.
  void MarkUnwritten(ByteRange bytes);
  void Taint(ByteRange bytes, const CallSite& site);
  void Define(ByteRange bytes);
  // The same, for bytes that are no longer followed.
  void Forget(ByteRange bytes);
  // For an allocation that goes away.
  void Release(ByteRange bytes, bool has_own_pages);

  // They must be accessible.
  void Expose(ByteRange bytes);
  // For an allocation that no protection guards. There is a limit to how much of that is committed.
  void ExposeForGood(ByteRange bytes, const CallSite& site);
  bool IsExposed(ByteRange bytes) const { return exposed_.Covers(bytes); }
  void ForEachExposedIn(ByteRange bytes, FunctionRef<void(ByteRange)> visit) const {
    exposed_.ForEachIn(bytes, visit);
  }

  // These two read no memory. False means that there are none.
  bool HasUnwritten(ByteRange bytes) const { return unwritten_.Intersects(bytes); }
  bool MayHaveAny(ByteRange bytes) const { return HasUnwritten(bytes) || tainted_.Intersects(bytes); }
  // For bytes that have none.
  ByteRange DefinedAround(ByteRange bytes) const {
    return unwritten_.GapAround(bytes).Common(tainted_.GapAround(bytes));
  }

  // The first stretch of undefined bytes among these. It may be cut off after `longest`.
  std::optional<ByteRange> FindFirst(ByteRange bytes, size_t longest = SIZE_MAX);
  void ForEachIn(ByteRange bytes, FunctionRef<void(ByteRange)> visit);
  std::optional<ByteRange> FindFirstTainted(ByteRange bytes) const;
  // For a report: a stretch that was found, with the doubtful bytes at its ends that lie within `bounds`.
  ByteRange Widened(ByteRange found, ByteRange bounds) const;

  // Why the byte at this address is undefined: the end of a sentence, and a note that may be empty.
  std::pair<const char*, Note> Explain(uintptr_t address) const;

  // Whether undefined bytes have been given up since the last call, because there were too many pieces.
  bool TakeOverflow() { return std::exchange(has_overflowed_, false); }

 private:
  std::optional<ByteRange> FindUnwritten(ByteRange part, ByteRange member, size_t longest);

  RangeSet unwritten_;
  RangeSet exposed_;
  RangeSet tainted_;
  std::map<uintptr_t, const CallSite*, std::greater<>> taint_sites_;  // by falling address
  std::map<uintptr_t, size_t> committed_;                             // by ExposeForGood
  size_t committed_bytes_ = 0;
  bool has_overflowed_ = false;
};

// For the note that says so.
inline constexpr const char* kTooManyUndefined =
    "undefined memory lies in over 262,144 pieces, so some of it counts as defined";

}  // namespace foothill::check
