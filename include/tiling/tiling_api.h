// The host side of the kernel library.
#pragma once

#include "../register/tilingdata_base.h"
#include "platform/platform_ascendc.h"

// Host code opens these namespaces, whether or not it uses them.
namespace AscendC {}
namespace matmul_tiling {}
