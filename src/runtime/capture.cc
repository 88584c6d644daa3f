#include "runtime/capture.h"

#include <algorithm>
#include <atomic>
#include <list>
#include <thread>

#include "base/handle_pool.h"

namespace foothill {
namespace {

struct Graph {
  std::shared_ptr<const std::vector<CapturedCall>> calls;  // null while it is being captured
};

struct OpenCapture {
  Graph* graph;
  aclmdlRICaptureMode mode;
  std::thread::id thread;
  std::vector<std::shared_ptr<Stream>> streams;  // the first began it
  std::vector<CapturedCall> calls{};
  const char* spoiled_by = nullptr;

  bool Has(const Stream& stream) const {
    return std::ranges::count(streams, &stream, &std::shared_ptr<Stream>::get) > 0;
  }
};

struct Captures {
  ForkSafeMutex mutex;
  std::list<OpenCapture> open;
};

std::atomic<int> open_count = 0;

auto& Graphs() { return Immortal<HandlePool<Graph>>(); }

// Calls `use` under the lock with the first open capture that `is_wanted`. False if there is none.
template <class IsWanted, class Use>
bool WithCapture(const IsWanted& is_wanted, const Use& use) {
  if (open_count.load(std::memory_order_acquire) == 0) return false;
  auto& captures = Immortal<Captures>();
  const std::lock_guard lock(captures.mutex);
  const auto found = std::ranges::find_if(captures.open, is_wanted);
  if (found != captures.open.end()) use(*found);
  return found != captures.open.end();
}

auto On(const Stream& stream) {
  return [&stream](const OpenCapture& capture) { return capture.Has(stream); };
}

template <class IsWanted>
void Refuse(const char* function, const IsWanted& is_wanted, const char* why) {
  const Graph* graph = nullptr;
  const auto spoil = [&](OpenCapture& capture) {
    graph = capture.graph;
    if (capture.spoiled_by == nullptr) capture.spoiled_by = function;
  };
  if (WithCapture(is_wanted, spoil))
    Fail({Mistake::kOther, graph}, ACL_ERROR_RT_STREAM_CAPTURED,
         "this is illegal between aclmdlRICaptureBegin and aclmdlRICaptureEnd, {}", why);
}

const Graph& FinishedGraph(aclmdlRI handle) {
  const Graph* graph = Graphs().Find(NotNull(handle, "modelRI"));
  if (graph == nullptr)
    Fail({Mistake::kDeadHandle, handle}, ACL_ERROR_RT_INVALID_HANDLE,
         "modelRI {} was destroyed, or is not a graph", handle);
  if (!graph->calls)
    Fail(ACL_ERROR_RT_STREAM_CAPTURED, "modelRI is still being captured; call aclmdlRICaptureEnd first");
  return *graph;
}

constexpr const char* kNothingRuns = "where nothing runs that could be waited for";

}  // namespace

void BeginCapture(Stream& stream, aclmdlRICaptureMode mode) {
  if (IsCapturing(stream)) Fail(ACL_ERROR_RT_STREAM_CAPTURED, "the stream is capturing already");
  Graph* graph = Graphs().Create();
  auto& captures = Immortal<Captures>();
  const std::lock_guard lock(captures.mutex);
  captures.open.push_back({graph, mode, std::this_thread::get_id(), {stream.shared_from_this()}});
  ++open_count;
}

aclmdlRI EndCapture(Stream& stream) {
  std::list<OpenCapture> ended;
  {
    auto& captures = Immortal<Captures>();
    const std::lock_guard lock(captures.mutex);
    const auto found = std::ranges::find_if(
        captures.open, [&](const OpenCapture& each) { return each.streams[0].get() == &stream; });
    if (found == captures.open.end())
      Fail(ACL_ERROR_RT_PARAM_INVALID, "aclmdlRICaptureBegin was not called on this stream");
    ended.splice(ended.end(), captures.open, found);
    --open_count;
  }
  OpenCapture& capture = ended.front();
  if (capture.spoiled_by != nullptr) {
    Graphs().Destroy(capture.graph);
    Fail({Mistake::kPublished}, ACL_ERROR_RT_STREAM_CAPTURED,
         "the capture is void, because {} was called during it", capture.spoiled_by);
  }
  capture.graph->calls = std::make_shared<std::vector<CapturedCall>>(std::move(capture.calls));
  return capture.graph;
}

CaptureInfo CaptureOn(const Stream& stream) {
  CaptureInfo info = {ACL_MODEL_RI_CAPTURE_STATUS_NONE, nullptr};
  WithCapture(On(stream), [&](const OpenCapture& capture) {
    info = {capture.spoiled_by != nullptr ? ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED
                                          : ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE,
            capture.graph};
  });
  return info;
}

bool IsCapturing(const Stream& stream) { return CaptureOn(stream).graph != nullptr; }

void Capture(Stream& stream, CapturedCall call) {
  WithCapture(On(stream), [&](OpenCapture& capture) { capture.calls.push_back(std::move(call)); });
}

bool JoinCapture(Stream& stream, aclmdlRI graph) {
  Refuse(
      "aclrtStreamWaitEvent",
      [&](const OpenCapture& each) { return each.Has(stream) && each.graph != graph; },
      "with an event of another capture");
  return WithCapture([&](const OpenCapture& each) { return each.graph == graph; },
                     [&](OpenCapture& capture) {
                       if (!capture.Has(stream)) capture.streams.push_back(stream.shared_from_this());
                     });
}

void RefuseWaitInCapture(const char* function, const Stream& stream) {
  Refuse(function, On(stream), kNothingRuns);
}

void RefuseWaitInCapture(const char* function, int device) {
  Refuse(
      function, [&](const OpenCapture& each) { return each.streams[0]->device() == device; }, kNothingRuns);
}

void RefuseBlockingCopyInCapture(const char* function) {
  const auto forbids = [](const OpenCapture& each) {
    return each.mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL ||
           (each.mode == ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL && each.thread == std::this_thread::get_id());
  };
  Refuse(function, forbids,
         "since it would happen once and not at each replay; use the Async form, or the RELAXED mode");
}

void Replay(aclmdlRI graph, Stream& stream) {
  const auto calls = FinishedGraph(graph).calls;
  for (const CapturedCall& call : *calls) {
    try {
      call.launch(stream);
    } catch (const Error& error) {
      stream.EnqueueFault(call.name, error);
    }
  }
}

void DestroyGraph(aclmdlRI graph) { Graphs().Destroy(&FinishedGraph(graph)); }

}  // namespace foothill
