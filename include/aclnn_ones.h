/* Programs include this operator's header with and without its folder. */
#include "aclnnop/aclnn_ones.h"
