// Rounds of events and graphs.
#include <array>

#include "soak/floats.h"
#include "soak/rounds.h"

namespace soak {

void HandBetweenStreams(Random& random) {
  const int64_t count = AnyMagnitude(random, 21);
  const Floats x(count, 1);
  const Floats y(count, 2);
  const std::array streams = {NewStream(), NewStream()};
  const auto event = Made(aclrtCreateEvent, aclrtDestroyEvent);
  for (int turn = 0; turn < 6; ++turn) {
    x.Add(y, streams[turn % 2].get());
    Check(aclrtRecordEvent(event.get(), streams[turn % 2].get()));
    Check(aclrtStreamWaitEvent(streams[1 - turn % 2].get(), event.get()));
  }
  Check(aclrtSynchronizeStream(streams[1].get()));
  x.Expect("a sum over two streams", 13, streams[0].get());
}

void CaptureAndReplay(Random& random) {
  const Floats x(AnyMagnitude(random, 21), 1);
  const auto stream = NewStream();
  Check(aclmdlRICaptureBegin(stream.get(), ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL));
  const auto end = [&] {
    return Made([&](void** graph) { return aclmdlRICaptureEnd(stream.get(), graph); }, aclmdlRIDestroy);
  };
  try {
    x.Add(x, stream.get());
  } catch (...) {
    end();
    throw;
  }
  const auto graph = end();
  for (int replay = 0; replay < 3; ++replay) Check(aclmdlRIExecuteAsync(graph.get(), stream.get()));
  x.Expect("a replayed sum", 8, stream.get());
}

}  // namespace soak
