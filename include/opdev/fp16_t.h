// op::fp16_t, under the header name that the vendor gives it.
#pragma once

#include "number_types.h"
