#pragma once

#include "shape.h"
