// The ways in which a program puts its streams and the host in order, each against the race that it prevents.
#include <unistd.h>

#include <cstdlib>

#include "aclnnop/aclnn_exp.h"
#include "aclnnop/aclnn_index_copy.h"
#include "aclnnop/aclnn_index_select.h"
#include "kernel.h"

namespace {

struct Produced {
  uint8_t* x = Zeros(256);
  aclrtStream stream = NewStreamWithCallbacks();
  aclrtEvent event = NewEvent();
};

Produced Produce() {
  const Produced produced;
  aclrtMemsetAsync(produced.x, 256, 1, 256, produced.stream);
  aclrtRecordEvent(produced.event, produced.stream);
  return produced;
}

// A second stream that forks from the first, which begins a capture.
aclrtStream BeginWithFork(aclrtStream first) {
  aclrtStream second = NewStream();
  aclrtEvent fork = NewEvent();
  aclmdlRICaptureBegin(first, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
  aclrtRecordEvent(fork, first);
  aclrtStreamWaitEvent(second, fork);
  return second;
}

void Join(aclrtStream waiting, aclrtStream awaited) {
  aclrtEvent event = NewEvent();
  aclrtRecordEvent(event, awaited);
  aclrtStreamWaitEvent(waiting, event);
}

__global__ __aicore__ void Clear(GM_ADDR x) {
  TPipe pipe;
  DataCopy(Global(x), TileOfOnes(pipe), kTile);
}

}  // namespace

CASE(ElapsedTimeShowsTheEnd, "missing-sync") {
  const Produced produced = Produce();
  float milliseconds = 0;
  if (fixed) aclrtEventElapsedTime(&milliseconds, produced.event, produced.event);
  aclrtMemcpy(Host(), 256, produced.x, 256, kToHost);  // reported
}

CASE(WaitStatusShowsTheEnd, "missing-sync") {
  const Produced produced = Produce();
  aclrtEventWaitStatus status = ACL_EVENT_WAIT_STATUS_NOT_READY;
  if (fixed) aclrtStreamWaitEvent(NewStream(), produced.event);
  while (status != ACL_EVENT_WAIT_STATUS_COMPLETE) aclrtQueryEventWaitStatus(produced.event, &status);
  aclrtMemcpy(Host(), 256, produced.x, 256, kToHost);  // reported
}

CASE(EventResetBeforeItsSync, "missing-sync") {
  const Produced produced = Produce();
  aclrtResetEvent(produced.event, produced.stream);
  if (fixed) aclrtSynchronizeEvent(produced.event);
  aclrtMemcpy(Host(), 256, produced.x, 256, kToHost);  // reported
}

CASE(CallbackThatHoldsNothingBack, "missing-sync") {
  aclrtStream stream = NewStreamWithCallbacks();
  uint8_t* x = Zeros(256);
  const auto read = [](void* data) { aclrtMemcpy(Host(), 256, data, 256, kToHost); };  // reported
  aclrtLaunchCallback(read, x, fixed ? ACL_CALLBACK_BLOCK : ACL_CALLBACK_NO_BLOCK, stream);
  aclrtMemsetAsync(x, 256, 1, 256, stream);  // noted
  aclrtProcessReport(-1);
}

CASE(CallbackThatWaitsForAnotherStream, "missing-sync") {
  static Produced produced = Produce();
  aclrtStream stream = NewStreamWithCallbacks();
  const auto wait = [](void* event) { event != nullptr ? aclrtSynchronizeEvent(event) : 0; };
  aclrtLaunchCallback(wait, fixed ? produced.event : nullptr, ACL_CALLBACK_BLOCK, stream);
  aclrtMemsetAsync(produced.x, 256, 2, 256, stream);  // reported
  aclrtProcessReport(-1);
}

CASE(HeldResultReadEarly, "missing-sync") {
  aclrtStream stream = NewStreamWithCallbacks();
  uint8_t* result = Pinned(256);
  aclrtLaunchCallback([](void*) {}, nullptr, ACL_CALLBACK_BLOCK, stream);
  aclrtMemcpyAsync(result, 256, Zeros(256), 256, kToHost, stream);  // noted
  if (fixed) aclrtProcessReport(-1), aclrtSynchronizeStream(stream);
  Host()[0] = result[0];  // reported
  if (!fixed) aclrtProcessReport(-1);
}

CASE(HeldKernelsResultCopiedEarly, "missing-sync") {
  aclrtStream stream = NewStreamWithCallbacks();
  uint8_t* x = Zeros(kTileBytes);
  aclrtLaunchCallback([](void*) {}, nullptr, ACL_CALLBACK_BLOCK, stream);
  LAUNCH_ON(stream, Clear, 1)(x);  // noted
  if (fixed) aclrtProcessReport(-1), aclrtSynchronizeStream(stream);
  aclrtMemcpy(Host(), 4, x, 4, kToHost);  // reported
  if (!fixed) aclrtProcessReport(-1);
}

// Each callback passes its step's result to a system call, while the next steps are queued.
CASE(CorrectBlockingCallbacks, "") {
  static uint8_t* result = Pinned(8192);
  static int ends[2];
  if (pipe(ends) != 0) std::exit(4);
  aclrtStream stream = NewStreamWithCallbacks();
  uint8_t* x = Fresh(8192);
  for (int step = 1; step <= 3; ++step) {
    aclrtMemsetAsync(x, 8192, step, 8192, stream);
    aclrtMemcpyAsync(result, 8192, x, 8192, kToHost, stream);
    aclrtLaunchCallback([](void*) { write(ends[1], result, 1) == 1 ? void() : std::exit(4); }, nullptr,
                        ACL_CALLBACK_BLOCK, stream);
  }
  for (int step = 1; step <= 3; ++step) aclrtProcessReport(-1);
  if (read(ends[0], Host(), 3) != 3 || Host()[0] != 1 || Host()[2] != 3) std::exit(4);
}

CASE(RaceInsideAGraph, "missing-sync") {
  uint8_t* x = Zeros(256);
  aclrtStream first = NewStream();
  aclrtStream second = BeginWithFork(first);
  aclrtMemsetAsync(x, 256, 1, 256, first);
  if (fixed) Join(second, first);
  LAUNCH_ON(second, Clear, 1)(x);
  Join(first, second);
  aclmdlRI graph = nullptr;
  aclmdlRICaptureEnd(first, &graph);
  aclrtStream replaying = NewStream();
  for (int replay = 0; replay < 3; ++replay) aclmdlRIExecuteAsync(graph, replaying);  // reported
  aclrtSynchronizeStream(replaying);
  aclrtMemcpy(Host(), 256, x, 256, kToHost);
}

CASE(StreamNeverRejoins, "unjoined-stream") {
  uint8_t* x = Zeros(256);
  aclrtStream first = NewStream();
  aclrtStream second = BeginWithFork(first);
  aclrtMemsetAsync(x, 256, 1, 256, second);
  if (fixed) Join(first, second);
  aclmdlRI graph = nullptr;
  aclmdlRICaptureEnd(first, &graph);  // reported
}

CASE(StreamGoesOnAfterItsJoin, "unjoined-stream") {
  uint8_t* x = Zeros(256);
  aclrtStream first = NewStream();
  aclrtStream second = BeginWithFork(first);
  aclrtStream third = NewStream();
  Join(third, second);
  Join(first, third);
  aclrtMemsetAsync(x, 256, 1, 256, third);
  if (fixed) Join(second, third), Join(first, second);
  aclmdlRI graph = nullptr;
  aclmdlRICaptureEnd(first, &graph);  // reported
}

CASE(RowsOfOneTableOnTwoStreams, "missing-sync") {
  aclTensor* table = Matrix(Zeros(1024), 4, 64);
  aclTensor* written = Tensor(Indices({0, 2}), 2, ACL_INT64);
  aclTensor* picked = Tensor(Indices({3, fixed ? 1 : 2}), 2, ACL_INT64);
  RUN(InplaceIndexCopy, NewStream(), table, 0, written, Matrix(Zeros(512), 2, 64));  // noted
  RUN(IndexSelect, NewStream(), table, 0, picked, Matrix(Fresh(512), 2, 64));        // reported
}

CASE(ManyLookupsInATableOnItsWay, "missing-sync") {
  uint8_t* table = Fresh(1024);
  aclTensor* picked = Tensor(Indices(std::vector<int64_t>(5000)), 5000, ACL_INT64);
  aclrtMemsetAsync(table, 1024, 0, 1024, nullptr);  // noted
  aclTensor* out = Tensor(Fresh(20000), 5000);
  RUN(IndexSelect, fixed ? nullptr : NewStream(), Tensor(table, 256), 0, picked, out);  // reported
}

CASE(RelayWithAGap, "missing-sync") {
  uint8_t* x = Zeros(256);
  aclrtStream last = NewStream();
  for (int leg = 0; leg < 40; ++leg) {
    aclrtStream next = NewStream();
    if (fixed || leg != 30) Join(next, last);
    aclrtMemsetAsync(x, 256, leg, 256, last = next);  // reported
  }
}
