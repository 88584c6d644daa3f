// The Ascend C kernel language; lib/matmul_intf.h adds the Matmul object. Needs C++17; link with -lascendcl,
// or use `foothill cc`.
#pragma once

#include "foothill/ascendc/arithmetic.h"
#include "foothill/ascendc/copy.h"
#include "foothill/ascendc/core.h"
#include "foothill/ascendc/cores.h"
#include "foothill/ascendc/cube/instructions.h"
#include "foothill/ascendc/cube/intrinsics.h"
#include "foothill/ascendc/debug.h"
#include "foothill/ascendc/intrinsics.h"
#include "foothill/ascendc/language.h"
#include "foothill/ascendc/launch.h"
#include "foothill/ascendc/library/activation.h"
#include "foothill/ascendc/library/math.h"
#include "foothill/ascendc/library/norm.h"
#include "foothill/ascendc/library/quantization.h"
#include "foothill/ascendc/library/rows.h"
#include "foothill/ascendc/library/softmax.h"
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

namespace foothill::builtin {
using AscendC::tiling::LayerNormSeparateTiling;
using AscendC::tiling::LayerNormTiling;
using AscendC::tiling::LogSoftMaxTiling;
using AscendC::tiling::PadTiling;
using AscendC::tiling::RmsNormTiling;
using AscendC::tiling::SoftMaxTiling;
}  // namespace foothill::builtin
