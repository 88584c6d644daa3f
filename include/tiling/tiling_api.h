// The host side of the kernel library.
#pragma once

#include "library_tiling.h"
#include "matmul_tiling.h"
