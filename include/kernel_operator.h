// The Ascend C kernel language; lib/matmul_intf.h adds the cube unit. Needs C++17; link with -lascendcl, or
// use `foothill cc`.
#pragma once

#include "foothill/ascendc/arithmetic.h"
#include "foothill/ascendc/copy.h"
#include "foothill/ascendc/core.h"
#include "foothill/ascendc/cores.h"
#include "foothill/ascendc/language.h"
#include "foothill/ascendc/launch.h"
#include "foothill/ascendc/matrix.h"
#include "foothill/ascendc/pipe.h"
#include "foothill/ascendc/reduce.h"
#include "foothill/ascendc/scalar.h"
#include "foothill/ascendc/shuffle.h"
#include "foothill/ascendc/sort.h"
#include "foothill/ascendc/tiling.h"

using AscendC::tiling::TCubeTiling;
using AscendC::tiling::TopkTiling;
using AscendC::tiling::UnPadTiling;
