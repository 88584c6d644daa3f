#include "runtime/streams/capture.h"

#include <algorithm>
#include <atomic>
#include <list>
#include <map>
#include <thread>

#include "base/util/handle_pool.h"
#include "runtime/observer.h"

namespace foothill {
namespace {

// A call, or the record of an event, or a wait for one.
struct Node {
  enum class Kind : uint8_t { kCall, kRecord, kWait };

  Kind kind;
  size_t lane;  // the stream that it was captured from; 0 began the capture
  CapturedCall call{};
  size_t record = 0;  // the position of the one that a wait is for
};

struct CapturedWork {
  ~CapturedWork() {
    for (const auto& lane : lanes) {
      if (lane && lanes_run) lane->Close();
    }
  }

  std::vector<Node> nodes;
  // They stand for the captured streams among observers. The first is null: that is the stream of the replay.
  std::vector<std::shared_ptr<Stream>> lanes;
  // The lanes run their own calls only if several wait for other ranks, which may have another order.
  bool lanes_run = false;
};

struct Graph {
  std::shared_ptr<const CapturedWork> work;  // null while it is being captured
};

struct OpenCapture {
  Graph* graph;
  aclmdlRICaptureMode mode;
  std::thread::id thread;
  std::vector<std::shared_ptr<Stream>> streams;  // the first began it
  std::vector<Node> nodes{};
  const char* spoiled_by = nullptr;

  size_t LaneOf(const Stream& stream) const {
    return std::ranges::find(streams, &stream, &std::shared_ptr<Stream>::get) - streams.begin();
  }
  bool Has(const Stream& stream) const { return LaneOf(stream) < streams.size(); }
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
void Refuse(const char* function, const IsWanted& is_wanted, const char* why,
            aclError code = ACL_ERROR_RT_STREAM_CAPTURED) {
  const Graph* graph = nullptr;
  const auto spoil = [&](OpenCapture& capture) {
    graph = capture.graph;
    if (capture.spoiled_by == nullptr) capture.spoiled_by = function;
  };
  if (WithCapture(is_wanted, spoil))
    Fail({Mistake::kOther, graph}, code,
         "this is illegal between aclmdlRICaptureBegin and aclmdlRICaptureEnd, {}", why);
}

const Graph& FinishedGraph(aclmdlRI handle) {
  const Graph* graph = Graphs().Find(NotNull(handle, "modelRI"));
  if (graph == nullptr)
    Fail({Mistake::kDeadHandle, handle}, ACL_ERROR_RT_INVALID_HANDLE,
         "modelRI {} was destroyed, or is not a graph", handle);
  if (!graph->work)
    Fail(ACL_ERROR_RT_STREAM_CAPTURED, "modelRI is still being captured; call aclmdlRICaptureEnd first");
  return *graph;
}

// The last call of each lane that the end of the first lane does not come after.
void PublishUnjoinedCalls(const OpenCapture& capture) {
  std::vector<bool> is_joined(capture.streams.size());
  std::vector<bool> is_published(capture.streams.size());
  std::vector<bool> is_awaited(capture.nodes.size());
  is_joined[0] = true;
  for (size_t position = capture.nodes.size(); position-- > 0;) {
    const Node& node = capture.nodes[position];
    if (is_awaited[position]) is_joined[node.lane] = true;
    if (node.kind == Node::Kind::kWait && is_joined[node.lane]) is_awaited[node.record] = true;
    if (node.kind != Node::Kind::kCall || is_joined[node.lane] || is_published[node.lane]) continue;
    is_published[node.lane] = true;
    Publish(&RuntimeObserver::OnUnjoinedCall, capture.graph, capture.streams[node.lane].get(),
            node.call.name);
  }
}

void Launch(const CapturedCall& call, Stream& stream) try {
  call.launch(stream);
} catch (const Error& error) {
  stream.EnqueueFault(call.name, error);
}

bool DoSeveralLanesWaitForPeers(const std::vector<Node>& nodes) {
  const auto first = std::ranges::find_if(nodes, [](const Node& node) { return node.call.waits_for_peers; });
  return std::any_of(first, nodes.end(),
                     [&](const Node& node) { return node.call.waits_for_peers && node.lane != first->lane; });
}

// Even where everything runs on the one stream, observers learn of no more order than the graph's events
// give.
void ReplayInLanes(const CapturedWork& captured, Stream& stream) {
  std::map<const Node*, std::shared_ptr<Signal>> records;
  for (const Node& node : captured.nodes) {
    Stream& lane = node.lane == 0 ? stream : *captured.lanes[node.lane];
    if (node.kind == Node::Kind::kRecord) {
      records[&node] = captured.lanes_run ? lane.Mark() : nullptr;
      Publish(&RuntimeObserver::OnMark, &node, &lane);
    } else if (node.kind == Node::Kind::kWait) {
      if (captured.lanes_run) lane.WaitFor(records.at(&captured.nodes[node.record]));
      Publish(&RuntimeObserver::OnStreamWaits, &lane, &captured.nodes[node.record]);
    } else {
      const InLane in_lane(&lane);
      Launch(node.call, captured.lanes_run ? lane : stream);
    }
  }
  for (const auto& [node, signal] : records) Publish(&RuntimeObserver::OnMarkDropped, node);
  for (const auto& lane : std::span(captured.lanes).subspan(1)) {
    if (captured.lanes_run) {
      const std::shared_ptr<Signal> end = lane->Mark();
      stream.WaitFor(end);
      // It takes over the lane's fault, and keeps the lane until then.
      stream.Submit("aclmdlRIExecuteAsync", {}, [end, lane] { end->ThrowFault(); });
    }
    Publish(&RuntimeObserver::OnMark, lane.get(), lane.get());
    Publish(&RuntimeObserver::OnStreamWaits, &stream, lane.get());
    Publish(&RuntimeObserver::OnMarkDropped, lane.get());
    Publish(&RuntimeObserver::OnLaneEnd, lane.get());
  }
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
  if (MayBeObserved()) PublishUnjoinedCalls(capture);
  const auto captured = std::make_shared<CapturedWork>();
  captured->nodes = std::move(capture.nodes);
  captured->lanes_run = DoSeveralLanesWaitForPeers(captured->nodes);
  captured->lanes = {nullptr};
  for (const auto& joined : std::span(capture.streams).subspan(1)) {
    const auto& lane =
        captured->lanes.emplace_back(Stream::Open(joined->device(), joined->name() + " of the graph"));
    lane->KeepFaultsQuiet();
    if (!captured->lanes_run) lane->Close();
  }
  capture.graph->work = captured;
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

bool IsAnyStreamCapturing() { return open_count > 0; }

void Capture(Stream& stream, CapturedCall call) {
  WithCapture(On(stream), [&](OpenCapture& capture) {
    capture.nodes.push_back({Node::Kind::kCall, capture.LaneOf(stream), std::move(call)});
  });
}

CapturedRecord CaptureRecord(const Stream& stream) {
  CapturedRecord record = {};
  WithCapture(On(stream), [&](OpenCapture& capture) {
    record = {capture.graph, capture.nodes.size()};
    capture.nodes.push_back({Node::Kind::kRecord, capture.LaneOf(stream)});
  });
  return record;
}

bool JoinCapture(Stream& stream, CapturedRecord record) {
  Refuse(
      "aclrtStreamWaitEvent",
      [&](const OpenCapture& each) { return each.Has(stream) && each.graph != record.graph; },
      "with an event of another capture");
  // The handle of a graph that was destroyed may be in use again.
  const auto has_record = [&](const OpenCapture& each) {
    return each.graph == record.graph && record.position < each.nodes.size() &&
           each.nodes[record.position].kind == Node::Kind::kRecord;
  };
  return WithCapture(has_record, [&](OpenCapture& capture) {
    if (!capture.Has(stream)) capture.streams.push_back(stream.shared_from_this());
    capture.nodes.push_back({Node::Kind::kWait, capture.LaneOf(stream), {}, record.position});
  });
}

void RefuseWaitInCapture(const char* function, const Stream& stream) {
  RefuseInCapture(function, stream, kNothingRuns);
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
         "since it would happen once and not at each replay; use the Async form, or the RELAXED mode",
         ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT);
}

void RefuseInCapture(const char* function, const Stream& stream, const char* why) {
  Refuse(function, On(stream), why);
}

void Replay(aclmdlRI graph, Stream& stream) {
  const auto captured = FinishedGraph(graph).work;
  if ((MayBeObserved() || captured->lanes_run) && captured->lanes.size() > 1 && !IsCapturing(stream))
    return ReplayInLanes(*captured, stream);
  for (const Node& node : captured->nodes) {
    if (node.kind == Node::Kind::kCall) Launch(node.call, stream);
  }
}

void DestroyGraph(aclmdlRI graph) { Graphs().Destroy(&FinishedGraph(graph)); }

}  // namespace foothill
