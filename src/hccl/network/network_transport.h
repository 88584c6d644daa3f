#pragma once

#include <memory>

#include "hccl/meeting/lobby.h"
#include "hccl/transport.h"

namespace foothill::hccl {

// Connects to all attendees of a meeting. The module must have been loaded.
std::shared_ptr<Transport> OpenNetworkTransport(Lobby& lobby, const Application& own,
                                                std::span<const Attendee> attendees);

}  // namespace foothill::hccl
