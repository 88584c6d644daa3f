#pragma once

#include "hccl/meeting/protocol.h"

namespace foothill::hccl {

// Starts a thread that ends when all ranks have come, or when none has come for the connect timeout.
Invitation HostMeeting(const CollectiveSettings& settings);

}  // namespace foothill::hccl
