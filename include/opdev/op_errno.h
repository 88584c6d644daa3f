// The status codes of an op_api.
#pragma once

#include "../aclnn/aclnn_base.h"
