// Whether float results that are not finite become the largest number or 0, as on the chips without infinity.
#pragma once

namespace foothill {

bool Saturates();

// For all devices, and all work that runs from now on. A chip without infinity saturates whatever is set.
void SetSaturates(bool saturates);

}  // namespace foothill
