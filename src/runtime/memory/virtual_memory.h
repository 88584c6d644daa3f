// Address ranges and physical memory that are allocated apart, and mapped onto each other.
#pragma once

#include <cstddef>
#include <optional>

#include "acl/acl_rt.h"

namespace foothill {

void* ReserveAddresses(size_t size, size_t alignment, void* hint);
void ReleaseAddresses(void* start);

// Without a device, the memory is the host's.
aclrtDrvMemHandle AllocatePhysical(size_t size, std::optional<int> device);
void FreePhysical(aclrtDrvMemHandle handle);

void MapMemory(void* start, size_t size, size_t offset, aclrtDrvMemHandle handle);
void UnmapMemory(void* start);

}  // namespace foothill
