// Where the temporaries of a plan lie in its scratch memory.
#pragma once

#include "opbase/plan/plan.h"

namespace foothill {

// Lets a step write straight to where the next one would only copy its result, and drops that copy.
void ForwardCopies(Plan& plan);

// Sets the scratch size, and each temporary's offset to a multiple of 512. Two share memory unless some step
// lies in the life of both.
void LayOutTemporaries(Plan& plan);

}  // namespace foothill
