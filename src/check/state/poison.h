// The noise that stands in exposed memory that nothing has written.
//
// No fixed value would do, since data may hold any. Each byte depends on its address, and matches data by a
// chance of 1 in 256. So a byte counts as untouched only with three more beside it that match too.
#pragma once

#include <optional>

#include "base/types/view.h"

namespace foothill::check {

// At each end of a stretch that matches, this many bytes may do so by chance.
inline constexpr size_t kDoubtfulBytes = 3;

void Poison(ByteRange bytes);
bool HoldsPoison(uintptr_t address);

// The first stretch of `part` that is sure to be untouched, cut off after `longest`. It lies in `piece`, all
// of which was poisoned, and may read a few bytes of that beyond the part but within its pages.
std::optional<ByteRange> FindPoison(ByteRange part, ByteRange piece, size_t longest);

}  // namespace foothill::check
