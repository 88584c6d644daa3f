/* What every aclnn operator header builds on. */
#ifndef FOOTHILL_ACLNN_ACLNN_BASE_H_
#define FOOTHILL_ACLNN_ACLNN_BASE_H_

#include "acl_meta.h"

#define ACLNN_API ACL_FUNC_VISIBILITY

#ifdef __cplusplus
extern "C" {
#endif

/* Optional: operators need neither call. aclnnInit checks the settings and the file as aclInit does, and
 * aclnnFinalize waits for queued work. */
ACLNN_API aclnnStatus aclnnInit(const char* configPath);
ACLNN_API aclnnStatus aclnnFinalize(void);

#ifdef __cplusplus
}
#endif

#endif
