// The kinds of finding for the mistakes that the library refuses by itself.
#pragma once

#include "base/util/error.h"
#include "check/report/kinds.h"

namespace foothill::check {

// `otherwise` is for a mistake without a kind of its own.
Kind KindOf(const Blame& blame, Kind otherwise);

}  // namespace foothill::check
