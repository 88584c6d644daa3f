// Host functions in stream order. A stream posts them to the thread that subscribed to it.
#pragma once

#include <cstdint>

#include "acl/acl_rt.h"
#include "runtime/streams/stream.h"

namespace foothill {

void Subscribe(uint64_t thread, Stream& stream);
void Unsubscribe(uint64_t thread, Stream& stream);

// With `blocks`, the stream waits until the callback has returned.
void LaunchCallback(aclrtCallback function, void* argument, bool blocks, Stream& stream);

// Runs the oldest callback posted to this thread. A negative timeout is no limit.
void RunOneCallback(int32_t timeout_ms);

}  // namespace foothill
