// libascendcl: streams, events and callbacks.
#include "acl/acl_rt.h"
#include "runtime/device.h"
#include "runtime/streams/callbacks.h"
#include "runtime/streams/capture.h"
#include "runtime/streams/event.h"

using namespace foothill;

namespace {

aclError DestroyStreamCall(const char* function, aclrtStream stream) {
  return ApiCall(function, [&] {
    RefuseWaitInCapture(function, StreamOf(NotNull(stream, "stream")));
    DestroyStream(stream);
  });
}

aclError SynchronizeStreamCall(const char* function, aclrtStream stream) {
  return ApiCall(function, [&] {
    Stream& waited_for = StreamOf(stream);
    RefuseWaitInCapture(function, waited_for);
    waited_for.Synchronize();
  });
}

aclError CreateEventCall(const char* function, aclrtEvent* event, uint32_t flag) {
  return ApiCall(function, [&] {
    NotNull(event, "event");
    if ((flag & (ACL_EVENT_EXTERNAL | ACL_EVENT_IPC)) != 0) {
      Fail(ACL_ERROR_FEATURE_UNSUPPORTED, "flag is {}, but Foothill has no {} events", flag,
           (flag & ACL_EVENT_IPC) != 0 ? "ACL_EVENT_IPC" : "ACL_EVENT_EXTERNAL");
    }
    if ((flag & ~(ACL_EVENT_SYNC | ACL_EVENT_CAPTURE_STREAM_PROGRESS | ACL_EVENT_TIME_LINE)) != 0) {
      Fail(ACL_ERROR_INVALID_PARAM,
           "flag is {}, but may combine only ACL_EVENT_SYNC, ACL_EVENT_CAPTURE_STREAM_PROGRESS and "
           "ACL_EVENT_TIME_LINE",
           flag);
    }
    *event = Event::Create();
  });
}

}  // namespace

aclError aclrtCreateStream(aclrtStream* stream) {
  return ApiCall(__func__, [&] {
    NotNull(stream, "stream");
    *stream = CreateStream();
  });
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/, uint32_t flag) {
  return ApiCall(__func__, [&] {
    NotNull(stream, "stream");
    if ((flag & ~(ACL_STREAM_FAST_LAUNCH | ACL_STREAM_FAST_SYNC)) != 0) {
      Fail(ACL_ERROR_INVALID_PARAM,
           "flag is {}, but may combine only ACL_STREAM_FAST_LAUNCH and ACL_STREAM_FAST_SYNC", flag);
    }
    *stream = CreateStream();
  });
}

aclError aclrtDestroyStream(aclrtStream stream) { return DestroyStreamCall(__func__, stream); }

aclError aclrtDestroyStreamForce(aclrtStream stream) { return DestroyStreamCall(__func__, stream); }

aclError aclrtSynchronizeStream(aclrtStream stream) { return SynchronizeStreamCall(__func__, stream); }

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t /*timeout*/) {
  return SynchronizeStreamCall(__func__, stream);
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  return ApiCall(__func__, [&] {
    NotNull(status, "status");
    RefuseWaitInCapture("aclrtStreamQuery", StreamOf(stream));
    *status = StreamOf(stream).TrySynchronize() ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
  });
}

aclError aclrtCreateEvent(aclrtEvent* event) { return CreateEventCall(__func__, event, 0); }

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag) {
  return CreateEventCall(__func__, event, flag);
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag) {
  return CreateEventCall(__func__, event, flag);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  return ApiCall(__func__, [&] { Event::Destroy(event); });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return ApiCall(__func__, [&] { Event::Of(event).Record(StreamOf(stream)); });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  return ApiCall(__func__, [&] { Event::Of(event).Reset(StreamOf(stream)); });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return ApiCall(__func__, [&] { Event::Of(event).Synchronize(); });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return ApiCall(__func__, [&] { Event::Of(event).MakeWait(StreamOf(stream)); });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return ApiCall(__func__, [&] {
    *NotNull(status, "status") = Event::Of(event).IsComplete() ? ACL_EVENT_RECORDED_STATUS_COMPLETE
                                                               : ACL_EVENT_RECORDED_STATUS_NOT_READY;
  });
}

aclError aclrtQueryEventWaitStatus(aclrtEvent event, aclrtEventWaitStatus* status) {
  return ApiCall(__func__, [&] {
    *NotNull(status, "status") =
        Event::Of(event).AreWaitsOver() ? ACL_EVENT_WAIT_STATUS_COMPLETE : ACL_EVENT_WAIT_STATUS_NOT_READY;
  });
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
  return ApiCall(__func__, [&] {
    NotNull(ms, "ms");
    const auto start = Event::Of(startEvent).CompletedAt("startEvent");
    const auto end = Event::Of(endEvent).CompletedAt("endEvent");
    *ms = std::chrono::duration<float, std::milli>(end - start).count();
  });
}

aclError aclrtSubscribeReport(uint64_t threadId, aclrtStream stream) {
  return ApiCall(__func__, [&] { Subscribe(threadId, StreamOf(stream)); });
}

aclError aclrtUnSubscribeReport(uint64_t threadId, aclrtStream stream) {
  return ApiCall(__func__, [&] { Unsubscribe(threadId, StreamOf(stream)); });
}

aclError aclrtLaunchCallback(aclrtCallback fn, void* userData, aclrtCallbackBlockType blockType,
                             aclrtStream stream) {
  return ApiCall(__func__, [&] {
    if (blockType != ACL_CALLBACK_BLOCK && blockType != ACL_CALLBACK_NO_BLOCK) {
      Fail(ACL_ERROR_INVALID_PARAM, "blockType is {}, which is no aclrtCallbackBlockType", blockType);
    }
    RefuseWaitInCapture("aclrtLaunchCallback", StreamOf(stream));
    LaunchCallback(NotNull(fn, "fn"), userData, blockType == ACL_CALLBACK_BLOCK, StreamOf(stream));
  });
}

aclError aclrtProcessReport(int32_t timeout) {
  return ApiCall(__func__, [&] {
    if (timeout < -1) Fail(ACL_ERROR_INVALID_PARAM, "timeout is {}, but must be milliseconds or -1", timeout);
    RunOneCallback(timeout);
  });
}
