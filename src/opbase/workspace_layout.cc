#include "opbase/workspace_layout.h"

#include <algorithm>
#include <vector>

#include "base/util/error.h"
#include "base/util/integer.h"

namespace foothill {
namespace {

constexpr uint64_t kAlignment = 512;
constexpr uint64_t kMaxWorkspace = uint64_t{1} << 56;

}  // namespace

// The best layout is NP-hard to find. The largest first, each in the lowest gap, comes close.
uint64_t LayOutWorkspace(std::span<Intermediate> intermediates) {
  std::vector<Intermediate*> by_size;
  for (Intermediate& each : intermediates) by_size.push_back(&each);
  std::ranges::sort(by_size, std::greater(),
                    [](const Intermediate* each) { return std::pair(each->size, each); });
  std::vector<const Intermediate*> placed;  // by offset
  uint64_t total = 0;
  for (Intermediate* next : by_size) {
    next->offset = 0;
    for (const Intermediate* other : placed) {
      if (other->last_step < next->first_step || next->last_step < other->first_step) continue;
      if (next->offset + next->size <= other->offset) break;
      next->offset = std::max(next->offset, other->offset + RoundUp(other->size, kAlignment));
    }
    placed.insert(std::ranges::upper_bound(placed, next->offset, {}, &Intermediate::offset), next);
    total = std::max(total, next->offset + RoundUp(next->size, kAlignment));
    if (total > kMaxWorkspace) Fail(ACLNN_ERR_PARAM_INVALID, "the workspace would have more than 2^56 bytes");
  }
  return total;
}

}  // namespace foothill
