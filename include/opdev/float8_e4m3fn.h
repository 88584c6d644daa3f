// op::Float8E4M3FN, under the header name that the vendor gives it.
#pragma once

#include "number_types.h"
