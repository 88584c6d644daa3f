// Graph capture: launches on a stream are recorded in place of running, to be replayed any number of times.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "acl/acl_mdl.h"
#include "runtime/streams/stream.h"

namespace foothill {

// A call that is made anew at each replay, so that it checks its memory as that is then.
struct CapturedCall {
  const char* name;
  std::function<void(Stream&)> launch;
  bool waits_for_peers = false;
};

void BeginCapture(Stream& stream, aclmdlRICaptureMode mode);
// Throws, having ended the capture, if an illegal call has spoiled it.
aclmdlRI EndCapture(Stream& stream);

struct CaptureInfo {
  aclmdlRICaptureStatus status;
  aclmdlRI graph;
};
CaptureInfo CaptureOn(const Stream& stream);

// Quick while nothing in the process captures.
bool IsCapturing(const Stream& stream);
bool IsAnyStreamCapturing();
// The stream must be capturing.
void Capture(Stream& stream, CapturedCall call);

// An event's place in a capture. The graph is null if the stream is not capturing.
struct CapturedRecord {
  aclmdlRI graph;
  size_t position;
};
CapturedRecord CaptureRecord(const Stream& stream);

// A stream that waits for an event of a capture joins it until it ends. All run in the order of their calls,
// which is one of the orders that the events allow, unless several wait for other ranks. False if that
// capture is over.
bool JoinCapture(Stream& stream, CapturedRecord record);

// These throw, and spoil the capture, if `function` is illegal now: one that waits for the stream, or for the
// device's streams, or a blocking copy.
void RefuseWaitInCapture(const char* function, const Stream& stream);
void RefuseWaitInCapture(const char* function, int device);
void RefuseBlockingCopyInCapture(const char* function);
// The same for any call on the stream. `why` ends the message.
void RefuseInCapture(const char* function, const Stream& stream, const char* why);

// A call that fails its checks becomes a fault in the stream.
void Replay(aclmdlRI graph, Stream& stream);
// Replays that are queued run to their end.
void DestroyGraph(aclmdlRI graph);

}  // namespace foothill
