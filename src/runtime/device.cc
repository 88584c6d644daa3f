#include "runtime/device.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <vector>

#include "base/settings.h"
#include "base/system/process.h"
#include "base/util/handle_pool.h"
#include "runtime/observer.h"

namespace foothill {
namespace {

struct Context {
  int device;
};

std::atomic<uint64_t> created_streams = 0;

struct StreamHandle {
  explicit StreamHandle(int device) : stream(Stream::Open(device, Format("stream {}", ++created_streams))) {}
  ~StreamHandle() { stream->Close(); }
  std::shared_ptr<Stream> stream;
};

auto& Contexts() { return Immortal<HandlePool<Context>>(); }
auto& StreamHandles() { return Immortal<HandlePool<StreamHandle>>(); }

// A default context and stream last as long as the process: programs go on using them after a reset.
struct Devices {
  struct Device {
    Context* default_context = nullptr;
    std::shared_ptr<Stream> default_stream;
    std::atomic<int64_t> set_count = 0;
  };

  Devices() {
    for (int device = 0; device < GetSettings().device_count; ++device) {
      all[device].default_context = Contexts().Create(Context{device});
      all[device].default_stream = Stream::Open(
          device, device == 0 ? "the default stream" : Format("the default stream of device {}", device));
    }
  }

  std::array<Device, kMaxDevices> all;
};

Devices::Device& DeviceAt(int device) { return Immortal<Devices>().all[device]; }

std::atomic<int> default_device = kNoDefaultDevice;

thread_local aclrtContext current_context = nullptr;
thread_local uint64_t current_context_serial = 0;

const Context& ContextOf(aclrtContext handle) {
  const Context* context = Contexts().Find(NotNull(handle, "context"));
  if (context == nullptr) {
    Fail({Mistake::kDeadHandle, handle}, ACL_ERROR_RT_INVALID_HANDLE,
         "context {} was destroyed, or is not a context", handle);
  }
  return *context;
}

}  // namespace

void CheckDevice(int64_t device) {
  const int count = GetSettings().device_count;
  if (device < 0 || device >= count) {
    Fail(ACL_ERROR_RT_INVALID_DEVICEID,
         "there is no device {}: ids go from 0 to {}, and FOOTHILL_DEVICES sets how many there are", device,
         count - 1);
  }
}

void SetDevice(int device) {
  CheckDevice(device);
  ++DeviceAt(device).set_count;
  SetCurrentContext(DeviceAt(device).default_context);
}

void ResetDevice(int device) {
  CheckDevice(device);
  std::atomic<int64_t>& set_count = DeviceAt(device).set_count;
  int64_t before = set_count.load();
  while (before > 0 && !set_count.compare_exchange_weak(before, before - 1)) {
  }
  if (before <= 1) FinishStreams(device);
}

bool IsDeviceSet(int device) {
  CheckDevice(device);
  return DeviceAt(device).set_count > 0;
}

void SetDefaultDevice(int device) { default_device = device; }

int CurrentDevice() { return static_cast<const Context*>(CurrentContext())->device; }

aclrtContext CurrentContext() {
  if (current_context == nullptr) {
    if (const int device = default_device; device != kNoDefaultDevice)
      return DeviceAt(device).default_context;
    GetSettings();  // a bad setting is the likelier cause
    Fail(ACL_ERROR_RT_CONTEXT_NULL,
         "thread {} has no current device; each thread must call aclrtSetDevice or aclrtSetCurrentContext",
         ThreadNumber());
  }
  if (Contexts().SerialOf(current_context) != current_context_serial) {
    Fail(ACL_ERROR_RT_CONTEXT_NULL,
         "the current context of thread {} was destroyed; call aclrtSetDevice or aclrtSetCurrentContext",
         ThreadNumber());
  }
  return current_context;
}

aclrtContext CreateContext(int device) {
  CheckDevice(device);
  aclrtContext context = Contexts().Create(Context{device});
  SetCurrentContext(context);
  return context;
}

void DestroyContext(aclrtContext context) {
  const int device = ContextOf(context).device;
  if (context == DeviceAt(device).default_context) {
    Fail(ACL_ERROR_INVALID_PARAM, "context is the default one of device {}, not one from aclrtCreateContext",
         device);
  }
  Contexts().Destroy(context);
}

void SetCurrentContext(aclrtContext context) {
  ContextOf(context);
  current_context = context;
  current_context_serial = Contexts().SerialOf(context);
}

aclrtStream CreateStream() { return StreamHandles().Create(CurrentDevice()); }

void DestroyStream(aclrtStream handle) {
  const std::shared_ptr<Signal> end = StreamOf(NotNull(handle, "stream")).Mark();
  const std::shared_ptr<Stream> keeps_fault = StreamOf(handle).shared_from_this();
  end->Await();
  Publish(&RuntimeObserver::OnStreamSynchronized, keeps_fault.get());
  StreamHandles().Destroy(handle);
  end->Synchronize();
}

Stream& StreamOf(aclrtStream handle) {
  if (handle == nullptr) return *DeviceAt(CurrentDevice()).default_stream;
  const StreamHandle* found = StreamHandles().Find(handle);
  if (found == nullptr)
    Fail({Mistake::kDeadHandle, handle}, ACL_ERROR_RT_INVALID_HANDLE,
         "stream {} was destroyed, or is not a stream", handle);
  return *found->stream;
}

}  // namespace foothill
