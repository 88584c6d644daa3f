// Device and pinned memory, and how much of each device is in use.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/memory/address_space.h"

namespace foothill {

// Counts bytes against a device's capacity, and throws if they do not fit.
void ChargeDevice(int device, size_t size);
void RefundDevice(int device, size_t size);
uint64_t FreeDeviceBytes(int device);

// Refuses 0, and sizes so large that padding them could overflow.
void CheckAllocationSize(size_t size);

// The host can reach all memory, but is meant to only if `is_host_visible`.
void* AllocateDeviceMemory(int device, size_t size, bool is_host_visible = false);
void* AllocatePinnedMemory(size_t size);

// Returns at once. The memory stays in place until the work now queued is done.
void FreeMemory(void* address, MemoryKind kind);

}  // namespace foothill
