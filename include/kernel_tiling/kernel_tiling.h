// `foothill build` includes this in every kernel, with the structs that the host code defines.
#pragma once

#include "../kernel_operator.h"

// Declares `variable` and fills it. Its type is the class of REGISTER_TILING_DATA_CLASS, or the struct of
// REGISTER_TILING_DEFAULT; with neither, FoothillTilingData is not declared.
#ifndef GET_TILING_DATA
#define GET_TILING_DATA(variable, tiling) GET_TILING_DATA_WITH_STRUCT(FoothillTilingData, variable, tiling)
#endif
