// libascendcl: devices and contexts.
#include "acl/acl_rt.h"
#include "base/settings.h"
#include "runtime/api/arguments.h"
#include "runtime/device.h"
#include "runtime/streams/capture.h"

using namespace foothill;

aclError aclrtGetDeviceCount(uint32_t* count) {
  return ApiCall(__func__, [&] { *NotNull(count, "count") = GetSettings().device_count; });
}

aclError aclrtSetDevice(int32_t deviceId) {
  return ApiCall(__func__, [&] { SetDevice(deviceId); });
}

aclError aclrtGetDevice(int32_t* deviceId) {
  return ApiCall(__func__, [&] {
    NotNull(deviceId, "deviceId");
    *deviceId = CurrentDevice();
  });
}

aclError aclrtResetDevice(int32_t deviceId) {
  return ApiCall(__func__, [&] { ResetDevice(deviceId); });
}

aclError aclrtGetPrimaryCtxState(int32_t deviceId, uint32_t* flags, int32_t* active) {
  return ApiCall(__func__, [&] {
    *NotNull(active, "active") = IsDeviceSet(deviceId) ? 1 : 0;
    if (flags != nullptr) *flags = 0;
  });
}

aclError aclrtSynchronizeDevice() {
  return ApiCall(__func__, [] {
    RefuseWaitInCapture("aclrtSynchronizeDevice", CurrentDevice());
    SynchronizeStreams(CurrentDevice());
  });
}

aclError aclrtGetRunMode(aclrtRunMode* runMode) {
  return ApiCall(__func__, [&] { *NotNull(runMode, "runMode") = ACL_HOST; });
}

// All devices share the host's memory, so each reaches every other, and enabling that changes nothing.
aclError aclrtDeviceCanAccessPeer(int32_t* canAccessPeer, int32_t deviceId, int32_t peerDeviceId) {
  return ApiCall(__func__, [&] {
    CheckDevice(deviceId);
    CheckDevice(peerDeviceId);
    *NotNull(canAccessPeer, "canAccessPeer") = deviceId != peerDeviceId ? 1 : 0;
  });
}

aclError aclrtDeviceEnablePeerAccess(int32_t peerDeviceId, uint32_t flags) {
  return ApiCall(__func__, [&] {
    CurrentContext();
    CheckDevice(peerDeviceId);
    if (flags != 0) Fail(ACL_ERROR_INVALID_PARAM, "flags is {}, but must be 0", flags);
  });
}

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
  return ApiCall(__func__, [&] {
    NotNull(context, "context");
    *context = CreateContext(deviceId);
  });
}

aclError aclrtDestroyContext(aclrtContext context) {
  return ApiCall(__func__, [&] { DestroyContext(context); });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  return ApiCall(__func__, [&] { SetCurrentContext(context); });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  return ApiCall(__func__, [&] {
    NotNull(context, "context");
    *context = CurrentContext();
  });
}

aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo deviceInfo, int64_t* value) {
  return ApiCall(__func__, [&] {
    CheckDevice(deviceId);
    CheckEnum("deviceInfo", deviceInfo, ACL_DEVICE_INFO_L2_SIZE, "aclDeviceInfo");
    const Chip& chip = *GetSettings().chip;
    const int64_t values[] = {chip.cube_cores, chip.vector_cores(), static_cast<int64_t>(chip.l2_bytes)};
    *NotNull(value, "value") = values[deviceInfo];
  });
}
