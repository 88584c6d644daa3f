// libascendcl: graph capture.
#include "runtime/device.h"
#include "runtime/streams/capture.h"

using namespace foothill;

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode) {
  return ApiCall(__func__, [&] {
    if (static_cast<uint32_t>(mode) > ACL_MODEL_RI_CAPTURE_MODE_RELAXED)
      Fail(ACL_ERROR_INVALID_PARAM, "mode is {}, which is no aclmdlRICaptureMode", mode);
    BeginCapture(StreamOf(stream), mode);
  });
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* modelRI) {
  return ApiCall(__func__, [&] {
    NotNull(modelRI, "modelRI");
    *modelRI = EndCapture(StreamOf(stream));
  });
}

aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus* status, aclmdlRI* modelRI) {
  return ApiCall(__func__, [&] {
    const CaptureInfo info = CaptureOn(StreamOf(stream));
    if (status != nullptr) *status = info.status;
    if (modelRI != nullptr) *modelRI = info.graph;
  });
}

aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream stream) {
  return ApiCall(__func__, [&] { Replay(modelRI, StreamOf(stream)); });
}

aclError aclmdlRIDestroy(aclmdlRI modelRI) {
  return ApiCall(__func__, [&] { DestroyGraph(modelRI); });
}
