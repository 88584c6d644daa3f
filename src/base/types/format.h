// The labels that say how a tensor lies in memory.
#pragma once

#include <string>

#include "acl/acl_base.h"

namespace foothill {

// "NCHW", or the number of one that has no name.
std::string NameOf(aclFormat format);

}  // namespace foothill
