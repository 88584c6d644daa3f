// op::Float4E1M2, under the header name that the vendor gives it.
#pragma once

#include "number_types.h"
