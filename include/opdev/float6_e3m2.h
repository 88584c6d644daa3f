// op::Float6E3M2, under the header name that the vendor gives it.
#pragma once

#include "number_types.h"
