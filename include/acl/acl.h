/* The acl runtime: start-up, devices, memory, streams and events. Link with -lascendcl. */
#ifndef FOOTHILL_ACL_ACL_H_
#define FOOTHILL_ACL_ACL_H_

#include "acl_base.h"
#include "acl_mdl.h"
#include "acl_op.h"
#include "acl_rt.h"

#define ACL_MAJOR_VERSION 1
#define ACL_MINOR_VERSION 0
#define ACL_PATCH_VERSION 0

#ifdef __cplusplus
extern "C" {
#endif

/* Checks the FOOTHILL_* settings. `configPath` is null, empty, or a JSON file of at most 1 MiB, whose keys
 * have no effect. A second call before aclFinalize gives ACL_ERROR_REPEAT_INITIALIZE and does no harm. */
ACL_FUNC_VISIBILITY aclError aclInit(const char* configPath);

/* Waits for the work on every stream. aclInit may be called again afterwards. */
ACL_FUNC_VISIBILITY aclError aclFinalize(void);

ACL_FUNC_VISIBILITY aclError aclrtGetVersion(int32_t* majorVersion, int32_t* minorVersion,
                                             int32_t* patchVersion);

/* The cause of this thread's latest failure, or "" if there was none since the last call. Never null. The
 * text stays valid until the thread calls this function again. */
ACL_FUNC_VISIBILITY const char* aclGetRecentErrMsg(void);

#ifdef __cplusplus
}
#endif

#endif
