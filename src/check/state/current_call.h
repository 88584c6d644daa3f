// The API call that this thread is in.
#pragma once

#include "base/debug/call_site.h"

namespace foothill::check {

// The outermost, where calls nest.
const CallSite& CurrentCall();
// The same, by CallSite::QuicklyHere.
const CallSite& QuickCurrentCall();

}  // namespace foothill::check
