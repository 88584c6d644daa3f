// Which bytes of device memory hold no defined value. Everything needs the checkers' lock.
//
// Fresh memory is filled with a poison byte. It counts as unwritten only while it still holds that, because a
// kernel's stores through raw pointers cannot be seen. What a kernel copies out of undefined parts of its
// Unified Buffer is tainted, whatever it holds.
#pragma once

#include <map>
#include <optional>

#include "check/range_set.h"
#include "check/reporter.h"

namespace foothill::check {

class UndefinedMemory {
 public:
  static UndefinedMemory& Get();

  void Poison(ByteRange bytes);
  // Whatever poison these bytes hold has been moved there.
  void Suspect(ByteRange bytes);
  void Taint(ByteRange bytes, const CallSite& site);
  void Define(ByteRange bytes);
  // For memory that goes away.
  void Forget(ByteRange bytes);
  // After the bytes have been copied.
  void Copy(uintptr_t target, ByteRange source);

  // False means that all are defined; this reads no memory.
  bool MayHaveAny(ByteRange bytes) const {
    return unwritten_.Intersects(bytes) || tainted_.Intersects(bytes);
  }
  // For bytes that have none.
  ByteRange DefinedAround(ByteRange bytes) const {
    return unwritten_.GapAround(bytes).Common(tainted_.GapAround(bytes));
  }

  // The first stretch of undefined bytes among these, cut off after `longest`.
  std::optional<ByteRange> FindFirst(ByteRange bytes, size_t longest = SIZE_MAX);
  std::optional<ByteRange> FindFirstTainted(ByteRange bytes) const;

  // Why the byte at this address is undefined: the end of a sentence, and a note that may be empty.
  std::pair<const char*, Note> Explain(uintptr_t address) const;

 private:
  RangeSet unwritten_;
  RangeSet tainted_;
  std::map<uintptr_t, const CallSite*, std::greater<>> taint_sites_;  // by falling address
};

}  // namespace foothill::check
