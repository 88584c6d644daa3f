#pragma once

#include <memory>

#include "hccl/descriptor.h"
#include "hccl/transport.h"

namespace foothill::hccl {

// `segment` is this rank's descriptor from Segment::Create.
std::shared_ptr<Transport> OpenSharedTransport(Descriptor segment, int rank, int rank_count);

}  // namespace foothill::hccl
