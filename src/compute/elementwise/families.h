// The tables that FindLoops looks in.
#pragma once

#include <span>

#include "compute/core/loop.h"
#include "compute/core/per_isa.h"

namespace foothill::compute {

using Families = std::span<const LoopFamily>;

FOOTHILL_PER_ISA(Families, ArithmeticLoops)
FOOTHILL_PER_ISA(Families, ChoiceLoops)
FOOTHILL_PER_ISA(Families, MathLoops)

Families ScalarLoops();

}  // namespace foothill::compute
