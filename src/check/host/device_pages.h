// Keeps device memory inaccessible until work needs it. A fault then shows that host code has touched it, or
// that a kernel has come to it through a raw pointer. Everything needs the checkers' lock.
#pragma once

#include <sys/mman.h>

#include <map>

#include "check/state/range_set.h"

namespace foothill::check {

class DevicePages {
 public:
  void Guard(ByteRange bytes, size_t requested_size);
  void Unguard(ByteRange bytes);
  void UnguardAll();

  bool IsGuarded(ByteRange bytes) const;
  bool IsOpen(ByteRange bytes) const { return open_.Covers(bytes); }

  // Returns a range around `bytes` that is as open. With `exposes`, code may then store there unannounced;
  // see UndefinedMemory.
  ByteRange Open(ByteRange bytes, bool exposes);
  void CloseAllBut(const RangeSet& kept);

  // Before a kernel starts, what is open must be exposed or closed again.
  void CloseUnexposed();
  void ExposeOpen();

 private:
  struct Guarded {
    ByteRange pages;
    ByteRange requested;
  };

  std::map<uintptr_t, Guarded> guarded_;  // by the end of their pages
  RangeSet open_;
  RangeSet unexposed_;  // of those
};

inline constexpr int kOpen = PROT_READ | PROT_WRITE;

// False if the system has no room for more mappings.
bool Protect(ByteRange pages, int protection);

}  // namespace foothill::check
