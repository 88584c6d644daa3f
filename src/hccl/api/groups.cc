// Both libhccl and libhcomm have these.
#include "hccl/hccl.h"
#include "hccl/launch.h"
#include "hccl/result.h"

HcclResult HcclGroupStart() { return foothill::hccl::HcclCall(__func__, foothill::hccl::StartGroup); }

HcclResult HcclGroupEnd() { return foothill::hccl::HcclCall(__func__, foothill::hccl::EndGroup); }
