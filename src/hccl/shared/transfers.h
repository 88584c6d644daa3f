// Moves the data of calls through the rings of a segment. A rank touches no other rank's buffers.
#pragma once

#include <memory>

#include "hccl/shared/segment.h"

namespace foothill::hccl {

std::unique_ptr<Transfer> PrepareSharedTransfer(const Segment& segment, int rank, const Call& call);

}  // namespace foothill::hccl
