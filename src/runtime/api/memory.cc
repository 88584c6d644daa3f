// libascendcl: allocation, copies and virtual memory.
#include "acl/acl_rt.h"
#include "base/settings.h"
#include "foothill/pool.h"
#include "runtime/api/arguments.h"
#include "runtime/device.h"
#include "runtime/memory/allocator.h"
#include "runtime/memory/copy.h"
#include "runtime/memory/virtual_memory.h"
#include "runtime/observer.h"
#include "runtime/streams/capture.h"
#include "runtime/streams/fault_log.h"

using namespace foothill;

namespace {

void CheckCopyKind(aclrtMemcpyKind kind) {
  CheckEnum("kind", kind, ACL_MEMCPY_INTER_DEVICE_TO_DEVICE, "aclrtMemcpyKind");
}

void CheckFits(size_t count, size_t limit, const char* limit_name) {
  if (count > limit) {
    Fail(ACL_ERROR_INVALID_PARAM, "count is {} bytes, more than the destination holds: {} is {}", count,
         limit_name, limit);
  }
}

// The device that the properties name; nothing for the host.
std::optional<int> LocationOf(const aclrtPhysicalMemProp* prop) {
  NotNull(prop, "prop");
  CheckEnum("prop->handleType", prop->handleType, ACL_MEM_HANDLE_TYPE_NONE, "aclrtMemHandleType");
  CheckEnum("prop->allocationType", prop->allocationType, ACL_MEM_ALLOCATION_TYPE_PINNED,
            "aclrtMemAllocationType");
  CheckEnum("prop->memAttr", prop->memAttr, ACL_HBM_MEM_P2P_NORMAL, "aclrtMemAttr");
  CheckEnum("prop->location.type", prop->location.type, ACL_MEM_LOCATION_TYPE_DEVICE, "aclrtMemLocationType");
  if (prop->location.type == ACL_MEM_LOCATION_TYPE_HOST) return std::nullopt;
  CheckDevice(prop->location.id);
  return static_cast<int>(prop->location.id);
}

// Throws unless the runtime has handed out these bytes.
ByteRange RuntimeMemory(const char* name, const void* start, size_t size) {
  const ByteRange bytes = ByteRange::Of(start, size);
  if (const auto fault = FindAccessFault(start, bytes, {.allows_host_memory = false}))
    Fail({Mistake::kBadAccess, start}, ACL_ERROR_INVALID_PARAM, "{} {}", name, *fault);
  return bytes;
}

aclError Malloc(const char* function, void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
  return ApiCall(function, [&] {
    NotNull(devPtr, "devPtr");
    CheckEnum("policy", policy & ~(ACL_MEM_TYPE_LOW_BAND_WIDTH | ACL_MEM_TYPE_HIGH_BAND_WIDTH),
              ACL_MEM_MALLOC_HUGE1G_ONLY_P2P, "aclrtMemMallocPolicy");
    *devPtr = AllocateDeviceMemory(CurrentDevice(), size);
  });
}

}  // namespace

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
  return Malloc(__func__, devPtr, size, policy);
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
  return Malloc(__func__, devPtr, size, policy);
}

aclError aclrtFree(void* devPtr) {
  return ApiCall(__func__, [&] { FreeMemory(NotNull(devPtr, "devPtr"), MemoryKind::kDevice); });
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
  return ApiCall(__func__, [&] {
    NotNull(hostPtr, "hostPtr");
    *hostPtr = AllocatePinnedMemory(size);
  });
}

aclError aclrtFreeHost(void* hostPtr) {
  return ApiCall(__func__, [&] { FreeMemory(NotNull(hostPtr, "hostPtr"), MemoryKind::kPinned); });
}

aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t* freeBytes, size_t* totalBytes) {
  return ApiCall(__func__, [&] {
    CheckEnum("attr", attr, ACL_HBM_MEM_P2P_NORMAL, "aclrtMemAttr");
    NotNull(freeBytes, "freeBytes");
    NotNull(totalBytes, "totalBytes");
    *freeBytes = FreeDeviceBytes(CurrentDevice());
    *totalBytes = GetSettings().device_memory_bytes;
  });
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
  return ApiCall(__func__, [&] {
    CheckCopyKind(kind);
    CheckFits(count, destMax, "destMax");
    RepeatFailedSync();
    RefuseBlockingCopyInCapture("aclrtMemcpy");
    if (count > 0) Publish(&RuntimeObserver::OnCopyKind, "aclrtMemcpy", dst, src, kind);
    CopyBytes(dst, src, count);
  });
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  return ApiCall(__func__, [&] {
    CheckCopyKind(kind);
    CheckFits(count, destMax, "destMax");
    if (count > 0) Publish(&RuntimeObserver::OnCopyKind, "aclrtMemcpyAsync", dst, src, kind);
    CopyBytesAsync(dst, src, count, StreamOf(stream));
  });
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
  return ApiCall(__func__, [&] {
    CheckCopyKind(kind);
    RefuseBlockingCopyInCapture("aclrtMemcpy2d");
    if (width > 0 && height > 0) Publish(&RuntimeObserver::OnCopyKind, "aclrtMemcpy2d", dst, src, kind);
    CopyRows(dst, dpitch, src, spitch, width, height);
  });
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
  return ApiCall(__func__, [&] {
    CheckFits(count, maxCount, "maxCount");
    RefuseBlockingCopyInCapture("aclrtMemset");
    FillBytes(devPtr, value, count);
  });
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
  return ApiCall(__func__, [&] {
    CheckFits(count, maxCount, "maxCount");
    FillBytesAsync(devPtr, value, count, StreamOf(stream));
  });
}

aclError aclrtMemGetAllocationGranularity(aclrtPhysicalMemProp* prop, aclrtMemGranularityOptions option,
                                          size_t* granularity) {
  return ApiCall(__func__, [&] {
    LocationOf(prop);
    CheckEnum("option", option, ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED, "aclrtMemGranularityOptions");
    *NotNull(granularity, "granularity") = kMappingGranularity;
  });
}

aclError aclrtReserveMemAddress(void** virPtr, size_t size, size_t alignment, void* expectPtr,
                                uint64_t /*flags*/) {
  return ApiCall(__func__, [&] {
    NotNull(virPtr, "virPtr");
    *virPtr = ReserveAddresses(size, alignment, expectPtr);
  });
}

aclError aclrtReleaseMemAddress(void* virPtr) {
  return ApiCall(__func__, [&] { ReleaseAddresses(NotNull(virPtr, "virPtr")); });
}

aclError aclrtMallocPhysical(aclrtDrvMemHandle* handle, size_t size, const aclrtPhysicalMemProp* prop,
                             uint64_t /*flags*/) {
  return ApiCall(__func__, [&] {
    NotNull(handle, "handle");
    *handle = AllocatePhysical(size, LocationOf(prop));
  });
}

aclError aclrtFreePhysical(aclrtDrvMemHandle handle) {
  return ApiCall(__func__, [&] { FreePhysical(handle); });
}

aclError aclrtMapMem(void* virPtr, size_t size, size_t offset, aclrtDrvMemHandle handle, uint64_t /*flags*/) {
  return ApiCall(__func__, [&] { MapMemory(NotNull(virPtr, "virPtr"), size, offset, handle); });
}

aclError aclrtUnmapMem(void* virPtr) {
  return ApiCall(__func__, [&] { UnmapMemory(NotNull(virPtr, "virPtr")); });
}

void aclFoothillPoolTake(void* piece, size_t size) {
  if (!MayBeObserved() || piece == nullptr) return;
  if (size == 0) return Publish(&RuntimeObserver::OnEmptyPoolTake, piece);
  ApiCall("foothill_pool_take", [&] {
    const ByteRange bytes = RuntimeMemory("the piece", piece, size);
    Publish(&RuntimeObserver::OnPoolTake, bytes);
    Publish(&RuntimeObserver::OnUndefined, bytes);
  });
}

void aclFoothillMarkUndefined(void* memory, size_t size) {
  if (!MayBeObserved() || memory == nullptr || size == 0) return;
  ApiCall("foothill_mark_undefined",
          [&] { Publish(&RuntimeObserver::OnUndefined, RuntimeMemory("the memory", memory, size)); });
}

void aclFoothillPoolReturn(void* piece) { Publish(&RuntimeObserver::OnPoolReturn, piece); }
