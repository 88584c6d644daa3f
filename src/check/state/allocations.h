// Where each allocation was made and freed.
#pragma once

#include <optional>
#include <vector>

#include "check/report/reporter.h"
#include "runtime/observer.h"

namespace foothill::check {

struct Allocation : Memory {
  ByteRange Requested() const { return {bytes.begin, bytes.begin + requested_size}; }

  const CallSite* made;
  const CallSite* freed = nullptr;
};

// The one that has this address. Those freed lately are found too.
std::optional<Allocation> FindAllocation(uintptr_t address);
inline std::optional<Allocation> FindAllocation(const void* address) {
  return FindAllocation(reinterpret_cast<uintptr_t>(address));
}

// "bytes 0 to 64 of a device allocation of 128 bytes"
std::string PlaceText(ByteRange bytes);

// `notes`, and then where the allocation at this address was made and freed, if there is one.
std::vector<Note> WithAllocation(uintptr_t address, std::vector<Note> notes = {});

}  // namespace foothill::check
