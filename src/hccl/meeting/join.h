#pragma once

#include <memory>
#include <optional>

#include "hccl/meeting/protocol.h"
#include "hccl/transport.h"

namespace foothill::hccl {

struct Joined {
  std::shared_ptr<Transport> transport;
  std::optional<int> twin;  // another rank on the same device
};

// Returns once all ranks have come. If the meeting fails, all of them throw the same error.
Joined JoinMeeting(const Invitation& invitation, int rank, int rank_count, int device,
                   const CollectiveSettings& settings);

}  // namespace foothill::hccl
