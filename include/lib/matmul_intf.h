// The kernel language with the Matmul object.
#pragma once

#include "../foothill/ascendc/cube/matmul.h"
#include "../kernel_operator.h"
