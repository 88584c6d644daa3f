// Devices, contexts, and the handles of streams. A device number given here is checked, and a bad one throws.
#pragma once

#include <cstdint>
#include <memory>

#include "acl/acl_base.h"
#include "runtime/streams/stream.h"

namespace foothill {

void CheckDevice(int64_t device);

// Makes the device's default context current on this thread.
void SetDevice(int device);
void ResetDevice(int device);
// Whether any thread has made a call of SetDevice that no ResetDevice has undone.
bool IsDeviceSet(int device);

// The device of the threads that have set none. It is not checked.
inline constexpr int kNoDefaultDevice = -1;
void SetDefaultDevice(int device);

// These throw if the thread has no context.
int CurrentDevice();
aclrtContext CurrentContext();

aclrtContext CreateContext(int device);
void DestroyContext(aclrtContext context);
void SetCurrentContext(aclrtContext context);

aclrtStream CreateStream();
void DestroyStream(aclrtStream handle);

// The stream behind a handle; for null, the current device's default stream.
Stream& StreamOf(aclrtStream handle);

}  // namespace foothill
