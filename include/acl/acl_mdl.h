/* Compiled models (aclmdl*): not provided. Programs include this header for the types it brings in. */
#ifndef FOOTHILL_ACL_ACL_MDL_H_
#define FOOTHILL_ACL_ACL_MDL_H_

#include "acl_base.h"
#include "acl_rt.h"

#endif
