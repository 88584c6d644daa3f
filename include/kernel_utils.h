// Kernels include this name for parts of kernel_operator.h.
#pragma once

#include "kernel_operator.h"
