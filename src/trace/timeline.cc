// Appends the events of `foothill trace` to its file as they happen, a line each, in the JSON array format of
// Chrome's tracing. Viewers open that format without its closing bracket, so a killed program leaves a usable
// file.
#include <cerrno>
#include <cstdio>
#include <map>

#include "ascendc/core.h"
#include "base/debug/subscribe.h"
#include "base/settings.h"
#include "base/system/append_file.h"
#include "base/system/json.h"
#include "base/system/process.h"
#include "trace/traced_call.h"

namespace foothill::trace {
namespace {

// Above every thread id of Linux.
constexpr int kFirstStreamTrack = 1 << 23;
constexpr size_t kMaxStreamTracks = 4096;

int trace_file = -1;

// With its quotes.
std::string JsonString(std::string_view text) { return JsonText(nlohmann::json(text)); }

std::string Microseconds(TraceClock::duration duration) {
  const int64_t nanoseconds = std::chrono::nanoseconds(duration).count();
  return Format("{}.{}", nanoseconds / 1000, ToText(1000 + nanoseconds % 1000).substr(1));
}

// `phase` and `arguments` are members of JSON objects.
void WriteEvent(const char* category, std::string_view name, int track, TraceClock::time_point time,
                const std::string& phase, const std::string& arguments) {
  Append(trace_file,
         Format(R"({{},"cat":"{}","name":{},"pid":{},"tid":{},"ts":{},"args":{{}}},{})", phase, category,
                JsonString(name), getpid(), track, Microseconds(time.time_since_epoch()), arguments, "\n"));
}

void WriteSpan(const char* category, std::string_view name, TraceClock::time_point begin,
               const std::string& arguments) {
  WriteEvent(category, name, ThreadNumber(), begin,
             R"("ph":"X","dur":)" + Microseconds(TraceClock::now() - begin), arguments);
}

void WriteName(const char* of_what, int track, std::string_view name) {
  WriteEvent("__metadata", of_what, track, {}, R"("ph":"M")", "\"name\":" + JsonString(name));
}

// Of all kernels of one piece of work.
struct KernelTotals {
  std::atomic<int64_t> blocks = 0;
  std::atomic<int64_t> peak_local_bytes = 0;
  std::atomic<int64_t> bytes_in = 0;
  std::atomic<int64_t> bytes_out = 0;
};

class BlockSpans final : public ascendc::BlockObserver {
 public:
  BlockSpans(ascendc::Core& core, const char* kernel, KernelTotals& totals)
      : core_(core), kernel_(kernel), totals_(totals) {}

 private:
  void OnResume() override { begin_ = TraceClock::now(); }
  void OnSuspend() override {
    WriteSpan("block", Format("{} block", kernel_), begin_,
              Format(R"("block":{},"core":"{}")", core_.state.registers.block_index,
                     core_.is_cube() ? "cube" : "vector"));
  }

  void OnFinish() override {
    const ascendc::CoreState& state = core_.state;
    ++totals_.blocks;
    totals_.bytes_in += state.bytes_copied_in;
    totals_.bytes_out += state.bytes_copied_out;
    int64_t peak = totals_.peak_local_bytes;
    while (peak < state.most_local_bytes_used &&
           !totals_.peak_local_bytes.compare_exchange_weak(peak, state.most_local_bytes_used)) {
    }
  }

  ascendc::Core& core_;
  const char* kernel_;
  KernelTotals& totals_;
  TraceClock::time_point begin_;
};

class GridSpans final : public ascendc::GridObserver {
 public:
  GridSpans(const char* kernel, std::shared_ptr<KernelTotals> totals)
      : kernel_(kernel), totals_(std::move(totals)) {}

 private:
  std::unique_ptr<ascendc::BlockObserver> Watch(ascendc::Core& core) override {
    return std::make_unique<BlockSpans>(core, kernel_, *totals_);
  }

  const char* kernel_;
  std::shared_ptr<KernelTotals> totals_;
};

class Timeline final : public CallTracer<Timeline>, public ascendc::KernelObserver {
 public:
  static void OnCall(const TracedCall& call) {
    std::string arguments = "\"details\":" + JsonString(call.details);
    if (!call.failure.empty()) arguments += ",\"failure\":" + JsonString(call.failure);
    WriteSpan("call", call.function, call.begin, arguments);
  }

  void BeginProcess() {
    tracks_.clear();
    has_rank_ = false;
    NameProcess("");
  }

 private:
  struct Running {
    TraceClock::time_point begin;
    std::shared_ptr<KernelTotals> totals;
    bool has_cpu_kernel = false;
  };

  static void NameProcess(const std::string& prefix) {
    WriteName("process_name", 0,
              Format("{}{} (times are the CPU's)", prefix,
                     static_cast<const char*>(program_invocation_short_name)));
  }

  // The first communicator of a process is usually that of the whole job.
  void OnRankJoined(int rank, std::optional<int> /*twin*/) override {
    if (has_rank_.exchange(true)) return;
    NameProcess(Format("rank {}: ", rank));
    WriteEvent("__metadata", "process_sort_index", 0, {}, R"("ph":"M")", Format(R"("sort_index":{})", rank));
  }

  static const char* CategoryOf(const Work& work) {
    constexpr const char* kCategories[] = {"operator", "kernel", "copy", "fill", "collective"};
    return kCategories[static_cast<int>(work.kind)];
  }

  // Work has two events, so that what was running at a crash is in the file.
  void OnWorkBegin(const Work& work) override {
    const std::lock_guard lock(mutex_);
    WriteEvent(CategoryOf(work), work.name, TrackOf(work), TraceClock::now(), R"("ph":"B")",
               "\"details\":" + JsonString(DetailsOf(work)));
    running_[&work] = {TraceClock::now(), nullptr};
  }

  void OnCpuKernel() override {
    const std::lock_guard lock(mutex_);
    const auto running = running_.find(Work::Current());
    if (running != running_.end()) running->second.has_cpu_kernel = true;
  }

  void OnWorkEnd(const Work& work) override {
    const TraceClock::time_point end = TraceClock::now();
    const std::lock_guard lock(mutex_);
    const Running running = running_.extract(&work).mapped();
    std::string arguments = "\"cpu_us\":" + Microseconds(end - running.begin);
    if (const KernelTotals* totals = running.totals.get()) {
      arguments +=
          Format(R"(,"blocks":{},"peak_ub_bytes":{},"bytes_in":{},"bytes_out":{})", totals->blocks.load(),
                 totals->peak_local_bytes.load(), totals->bytes_in.load(), totals->bytes_out.load());
    }
    if (running.totals || running.has_cpu_kernel) {
      arguments += Format(R"(,"ran_on":"{}")", !running.has_cpu_kernel ? "AI Core"
                                               : running.totals        ? "both"
                                                                       : "AI CPU");
    }
    WriteEvent(CategoryOf(work), work.name, TrackOf(work), end, R"("ph":"E")", arguments);
  }

  std::unique_ptr<ascendc::GridObserver> Watch(const ascendc::LaunchState& /*launch*/) override {
    const Work* work = Work::Current();
    if (work == nullptr) return std::make_unique<GridSpans>("a kernel's", std::make_shared<KernelTotals>());
    const std::lock_guard lock(mutex_);
    std::shared_ptr<KernelTotals>& totals = running_.at(work).totals;
    if (!totals) totals = std::make_shared<KernelTotals>();
    return std::make_unique<GridSpans>(work->name, totals);
  }

  int TrackOf(const Work& work) {
    if (work.stream == nullptr) return ThreadNumber();
    if (const auto known = tracks_.find(work.stream->name()); known != tracks_.end()) return known->second;
    if (tracks_.size() == kMaxStreamTracks) return ThreadNumber();
    const int track = kFirstStreamTrack + static_cast<int>(tracks_.size());
    tracks_[work.stream->name()] = track;
    WriteName("thread_name", track, work.stream->name());
    return track;
  }

  ForkSafeMutex mutex_;
  std::map<const Work*, Running> running_;
  std::map<std::string, int> tracks_;
  std::atomic<bool> has_rank_ = false;
};

void StartTimeline() {
  if (GetSettings().trace_file.empty()) return;
  trace_file = OpenForAppending(GetSettings().trace_file, "FOOTHILL_TRACE_FILE");
  Immortal<Timeline>().BeginProcess();
  OnFork(nullptr, nullptr, [] { Immortal<Timeline>().BeginProcess(); });
  Subscribe<Timeline, CallObserver, RuntimeObserver, ascendc::KernelObserver>();
}

[[gnu::constructor(101)]] void RegisterTimeline() { AddObserverStart(StartTimeline); }

}  // namespace
}  // namespace foothill::trace
