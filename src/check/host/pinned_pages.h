// Keeps the host from the pages of pinned memory that unfinished work uses. Only the pages whose accesses
// have changed are looked at again. Everything needs the checkers' lock.
#pragma once

#include <map>

#include "check/state/range_set.h"

namespace foothill::check {

class PinnedPages {
 public:
  void Guard(ByteRange bytes, size_t requested_size);
  void Unguard(ByteRange bytes);
  void UnguardAll();

  // The pages of the allocation that has this address; empty if there is none.
  ByteRange AllocationAt(uintptr_t address) const;

  // Until the next Settle. Returns a range around `bytes` that is as open.
  ByteRange Open(ByteRange bytes);
  // Until their accesses change again.
  void Release(ByteRange bytes);
  // Opens what is protected for the sake of work that has not begun, since a callback may hold that back.
  void OpenForCallback();
  // Leaves those to the next Settle again.
  void EndCallback();

  // Opens the pages of work that has finished. With `may_protect`, it also protects those of new work, which
  // must not be running.
  void Settle(bool may_protect);

 private:
  struct Guarded {
    ByteRange pages;
    uintptr_t requested_end;
  };

  void ProtectUnfinished(const Guarded& guarded, ByteRange pages);

  std::map<uintptr_t, Guarded> guarded_;  // by the end of their pages
  RangeSet protected_;
  RangeSet ahead_of_work_;  // of those
  RangeSet opened_for_callback_;
  RangeSet unsettled_;  // open, though there may be work that uses them
};

}  // namespace foothill::check
