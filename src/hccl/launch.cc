#include "hccl/launch.h"

#include <map>
#include <set>

#include "base/debug/call_site.h"
#include "runtime/memory/pageable_writes.h"
#include "runtime/observer.h"
#include "runtime/streams/capture.h"

namespace foothill::hccl {
namespace {

// It has no destructor, since programs call from those at exit too.
struct OpenGroup {
  int depth;
  std::vector<Request>* requests;
};
thread_local OpenGroup open_group;

void CheckRequest(const Request& request) {
  const Communicator& communicator = *request.communicator;
  communicator.CheckUsable();
  if (request.stream->device() != communicator.device()) {
    Fail(HCCL_E_PARA, "stream belongs to device {}, but comm to device {}", request.stream->device(),
         communicator.device());
  }
  for (const auto& [name, base, bytes, writes] : request.operands) {
    if (const auto fault = FindAccessFault(base, RangeOf(bytes)))
      Fail({Mistake::kBadAccess, base}, HCCL_E_PARA, "{} {}", name, *fault);
  }
}

// In the call that the program makes, which for a group is not the one that queues it.
void Accept(Request& request) {
  CheckRequest(request);
  if (MayBeObserved()) request.site = CallSite::Here(request.function);
}

Work WorkOf(const Request& request) {
  const Communicator& communicator = *request.communicator;
  WorkStep step = {.touches = {}, .only_moves = !request.call.traits().reduces};
  for (const auto& [name, base, bytes, writes] : request.operands) {
    step.touches.push_back(Touch::OfBytes(name, bytes.data(), bytes.size(), writes));
    step.touches.back().base = base;
  }
  return {.name = request.function,
          .kind = Work::Kind::kCollective,
          .stream = request.stream.get(),
          .steps = {std::move(step)},
          .signature = std::make_shared<std::string>(
              Format("{} as rank {} of {} in {}", CallText(request.call.signature, communicator.size()),
                     communicator.rank(), communicator.size(), communicator.name())),
          .site = request.site};
}

// What one stream does for a launch: it comes to each of its batches, and goes on when all have ended.
struct Visit {
  struct Stop {
    std::shared_ptr<Communicator> communicator;
    std::shared_ptr<Batch> batch;
  };

  void End() const {
    std::optional<Error> fault;
    for (const Stop& stop : stops) {
      // A device learns of any of these only by waiting in vain.
      if (stop.batch->failure && !fault)
        fault.emplace(ACL_ERROR_RT_FFTS_PLUS_TIMEOUT, stop.batch->failure->what());
    }
    for (size_t index = works.size(); index-- > 0;)
      PublishEnd(*works[index], fault && index == 0 ? &*fault : nullptr);
    if (fault) throw Error(*fault);
  }

  const char* name;
  Stream* stream;
  Cost cost{};
  std::vector<Stop> stops{};
  std::vector<std::shared_ptr<const Work>> works{};
  std::vector<std::shared_ptr<void>> pending_writes{};
};

void AwaitBatches(const std::shared_ptr<const Visit>& visit) {
  for (const Visit::Stop& stop : visit->stops) {
    if (stop.batch->done->RaisedAt()) continue;
    try {
      return visit->stream->ContinueAfter(stop.batch->done, [visit] { AwaitBatches(visit); });
    } catch (...) {
      // For lack of memory or threads. The stream must not go on while the batch may touch its buffers.
      stop.communicator->Abandon(*stop.batch, CurrentError());
      stop.batch->done->Await();
    }
  }
  visit->End();
}

void BeginVisit(const std::shared_ptr<const Visit>& visit) {
  for (const auto& work : visit->works) PublishBegin(*work);
  for (const Visit::Stop& stop : visit->stops) stop.communicator->Arrive(*stop.batch, *visit->stream);
  AwaitBatches(visit);
}

// The item that `is_wanted`, which is added if there is none.
template <class Item, class IsWanted, class Make>
Item& FindOrAdd(std::vector<Item>& items, const IsWanted& is_wanted, const Make& make) {
  const auto found = std::ranges::find_if(items, is_wanted);
  return found != items.end() ? *found : items.emplace_back(make());
}

// A batch for each communicator, and a visit for each stream.
void Enqueue(const std::vector<Request>& requests) {
  std::vector<Visit::Stop> stops;
  std::vector<std::shared_ptr<Visit>> visits;
  const auto visit_of = [&](const Request& request) -> Visit& {
    return *FindOrAdd(
        visits, [&](const auto& each) { return each->stream == request.stream.get(); },
        [&] { return std::make_shared<Visit>(Visit{request.function, request.stream.get()}); });
  };
  for (const Request& request : requests) {
    const Visit::Stop& stop = FindOrAdd(
        stops, [&](const Visit::Stop& each) { return each.communicator == request.communicator; },
        [&] { return Visit::Stop{request.communicator, std::make_shared<Batch>()}; });
    stop.batch->calls.push_back(request.call);
    Visit& visit = visit_of(request);
    if (std::ranges::count(stop.batch->absent_streams, request.stream) == 0) {
      stop.batch->absent_streams.push_back(request.stream);
      visit.stops.push_back(stop);
    }
    for (const Operand& operand : request.operands) {
      visit.cost += Cost::OfBytes(2.0 * static_cast<double>(operand.bytes.size()));
      if (operand.writes) visit.pending_writes.push_back(AnnounceWrite(RangeOf(operand.bytes)));
    }
  }
  for (const Visit::Stop& stop : stops) PairOwnMessages(stop.batch->calls, stop.communicator->rank());
  std::ranges::sort(stops, {}, &Visit::Stop::communicator);
  std::vector<std::unique_lock<std::mutex>> locks;
  locks.reserve(stops.size());
  for (const Visit::Stop& stop : stops) locks.emplace_back(stop.communicator->launch_mutex());
  try {
    for (const Visit::Stop& stop : stops) stop.communicator->Queue(stop.batch);
    for (const Request& request : requests) {
      if (MayBeObserved()) visit_of(request).works.push_back(PublishLaunch(WorkOf(request)));
    }
    for (const auto& visit : visits)
      visit->stream->Submit(visit->name, visit->cost, [visit] { BeginVisit(visit); });
  } catch (...) {
    for (const Visit::Stop& stop : stops) stop.communicator->Abandon(*stop.batch, CurrentError());
    throw;
  }
}

void Launch(const std::vector<Request>& requests);

// All that goes into one graph is one call there, which comes after the earlier work of all its streams and
// before their later work.
void CaptureTogether(const std::vector<Request>& requests) {
  const auto launch = [requests](Stream& later) {
    std::vector<Request> again = requests;
    for (Request& request : again) {
      request.stream = later.shared_from_this();
      Accept(request);
    }
    Launch(again);
  };
  Stream& first = *requests[0].stream;
  std::set<Stream*> others;
  for (const Request& request : requests) others.insert(request.stream.get());
  others.erase(&first);
  for (Stream* other : others) JoinCapture(first, CaptureRecord(*other));
  Capture(first, {requests[0].function, launch, /*waits_for_peers=*/true});
  for (Stream* other : others) JoinCapture(*other, CaptureRecord(first));
}

void Launch(const std::vector<Request>& requests) {
  if (!IsAnyStreamCapturing()) return Enqueue(requests);
  std::map<aclmdlRI, std::vector<Request>> by_graph;
  for (const Request& request : requests) by_graph[CaptureOn(*request.stream).graph].push_back(request);
  for (const auto& [graph, part] : by_graph) graph == nullptr ? Enqueue(part) : CaptureTogether(part);
}

}  // namespace

void Submit(std::vector<Request> requests) {
  for (Request& request : requests) Accept(request);
  if (open_group.depth == 0) return Launch(requests);
  std::ranges::move(requests, std::back_inserter(*open_group.requests));
}

void StartGroup() {
  if (open_group.depth == 0) open_group.requests = new std::vector<Request>();
  ++open_group.depth;
}

void EndGroup() {
  if (open_group.depth == 0) Fail(HCCL_E_PARA, "this thread has not called HcclGroupStart");
  if (--open_group.depth > 0) return;
  const std::unique_ptr<const std::vector<Request>> requests(open_group.requests);
  // Memory may have been freed since.
  for (const Request& request : *requests) CheckRequest(request);
  Launch(*requests);
}

}  // namespace foothill::hccl
