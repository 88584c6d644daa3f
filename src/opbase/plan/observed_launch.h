#pragma once

#include <span>

#include "opbase/plan/launch.h"

namespace foothill {

// The end of Launch when checkers or tracers listen: it describes the plan to them as Work. They do not see
// the temporaries of a built-in operator, which always hold defined values.
[[gnu::cold]] void LaunchObserved(const Plan& plan, std::span<const View> views, const AccessRules& rules,
                                  Stream& stream, Workspace workspace);

}  // namespace foothill
