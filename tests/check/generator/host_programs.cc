#include <pthread.h>
#include <unistd.h>

#include <array>
#include <optional>
#include <sstream>

#include "acl/acl.h"
#include "aclnnop/aclnn_abs.h"
#include "aclnnop/aclnn_index_copy.h"
#include "aclnnop/aclnn_slice.h"
#include "generator.h"
#include "kernel_operator.h"

namespace generator {
namespace {

constexpr int kStreams = 4;
constexpr int kHost = kStreams;
constexpr int kDeviceCells = Program::kCells;
constexpr int kPinnedCells = 4;  // they follow those, and each has a page
constexpr int kCellSize = 64;

enum class Kind : uint8_t {
  // Work on a stream.
  kFill,
  kCopy,
  kAbs,
  kSlice,
  kIndexCopy,
  kKernel,
  kToPinned,
  kFromPinned,
  // The host's own.
  kUpload,
  kDownload,
  kReadPinned,
  kWritePinned,
  // `stream` waits for `other`. The first is for streams, and the rest for the host.
  kWaitEvent,
  kSyncStream,
  kSyncEvent,
  kQueryEvent,
  kQueryWait,
  kElapsedTime,
  kCallback,
  kDestroyStream,
  kSyncDevice,
  // The next step is the callback's, and the one after is queued behind it before it runs.
  kBlockingCallback,
  // On stream 0, which the others fork from and join. The graph then runs on `stream`.
  kBeginCapture,
  kEndCapture,
};

struct Step {
  bool IsSync() const { return kind >= Kind::kWaitEvent && kind <= Kind::kBlockingCallback; }

  Kind kind;
  int stream;
  int other = 0;
  int to = 0;  // cells
  int from = 0;
  int count = 0;
  Touches touches{};
};

// What each stream and the host know to be done.
class Model {
 public:
  // The stream of an earlier step that this one would race with.
  std::optional<int> FindRival(const Step& step) const {
    const Steps known = KnownTo(step.stream);
    for (size_t position = 0; position < steps_.size(); ++position) {
      if (!known[position] && step.touches.ConflictWith(steps_[position].touches))
        return steps_[position].stream;
    }
    return std::nullopt;
  }

  void Take(const Step& step) {
    if (step.kind == Kind::kBeginCapture) {
      outside_ = known_;
      known_.fill(KnownTo(step.stream));
      known_[kHost] = outside_[kHost];
      first_captured_ = steps_.size();
    } else if (step.kind == Kind::kEndCapture) {
      const Steps all = AllStreams();
      known_ = outside_;
      known_[step.stream] = all;
      for (size_t position = first_captured_; position < steps_.size(); ++position)
        steps_[position].stream = step.stream;
    } else if (step.IsSync()) {
      known_[step.stream] |= step.kind == Kind::kSyncDevice ? AllStreams() : known_[step.other];
    } else {
      known_[step.stream].set(steps_.size());
      steps_.push_back(step);
    }
  }

  bool IsBehind(int stream, int other) const { return (known_[other] & ~KnownTo(stream)).none(); }

 private:
  Steps KnownTo(int stream) const { return known_[stream] | known_[kHost]; }
  Steps AllStreams() const {
    Steps all;
    for (const Steps& each : known_) all |= each;
    return all;
  }

  std::vector<Step> steps_;
  std::array<Steps, kStreams + 1> known_{};
  std::array<Steps, kStreams + 1> outside_{};
  size_t first_captured_ = 0;
};

__global__ __aicore__ void CopyCells(GM_ADDR to, GM_ADDR from) {
  AscendC::TPipe pipe;
  AscendC::TQueBind<AscendC::TPosition::VECIN, AscendC::TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, 1, kCellSize);
  AscendC::GlobalTensor<uint8_t> source;
  AscendC::GlobalTensor<uint8_t> target;
  source.SetGlobalBuffer(from + AscendC::GetBlockIdx() * kCellSize);
  target.SetGlobalBuffer(to + AscendC::GetBlockIdx() * kCellSize);
  const auto cell = queue.AllocTensor<uint8_t>();
  AscendC::DataCopy(cell, source, kCellSize);
  queue.EnQue(cell);
  AscendC::DataCopy(target, queue.DeQue<uint8_t>(), kCellSize);
}

class Machine {
 public:
  Machine() {
    Program::cell_size = kCellSize;
    Must(aclrtMalloc(reinterpret_cast<void**>(&Program::memory), kDeviceCells * kCellSize,
                     ACL_MEM_MALLOC_HUGE_FIRST));
    Must(aclrtMalloc(&workspace_, 65536, ACL_MEM_MALLOC_HUGE_FIRST));
    for (void*& page : pinned_) Must(aclrtMallocHost(&page, kCellSize));
    std::array<int64_t, kDeviceCells> numbers{};
    for (int cell = 0; cell < kDeviceCells; ++cell) numbers[cell] = cell;
    Must(aclrtMalloc(reinterpret_cast<void**>(&numbers_), sizeof(numbers), ACL_MEM_MALLOC_HUGE_FIRST));
    Must(aclrtMemcpy(numbers_, sizeof(numbers), numbers.data(), sizeof(numbers), ACL_MEMCPY_HOST_TO_DEVICE));
    for (aclrtStream& stream : streams_) Open(stream);
  }

  void Do(const Step& step) {
    if (step.kind < Kind::kUpload) return Launch(step, streams_[step.stream]);
    if (step.kind < Kind::kWaitEvent) return Touch(step);
    if (step.IsSync()) return Wait(step, streams_[step.other]);
    aclmdlRI graph = nullptr;
    if (step.kind == Kind::kBeginCapture)
      Must(aclmdlRICaptureBegin(streams_[0], ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    for (int other = 1; other < kStreams; ++other)
      step.kind == Kind::kBeginCapture ? Do({Kind::kWaitEvent, other, 0}) : Do({Kind::kWaitEvent, 0, other});
    if (step.kind == Kind::kBeginCapture) return;
    Must(aclmdlRICaptureEnd(streams_[0], &graph));
    Must(aclmdlRIExecuteAsync(graph, streams_[step.stream]));
    Must(aclmdlRIDestroy(graph));
  }

  void DoInBlockingCallback(int stream, const Step& own, const Step& held) {
    std::pair call(this, &own);
    const auto callback = [](void* data) {
      const auto [machine, step] = *static_cast<decltype(call)*>(data);
      machine->Touch(*step);
    };
    Must(aclrtLaunchCallback(callback, &call, ACL_CALLBACK_BLOCK, streams_[stream]));
    Do(held);
    Must(aclrtProcessReport(-1));
  }

 private:
  static void Open(aclrtStream& stream) {
    Must(aclrtCreateStream(&stream));
    Must(aclrtSubscribeReport(pthread_self(), stream));
  }

  uint8_t* At(int cell) const {
    return cell < kDeviceCells ? Program::memory + cell * kCellSize
                               : static_cast<uint8_t*>(pinned_[cell - kDeviceCells]);
  }

  using Tensor = std::unique_ptr<aclTensor, aclnnStatus (*)(const aclTensor*)>;
  static Tensor Describe(void* data, const std::vector<int64_t>& shape, aclDataType dtype = ACL_INT8) {
    return {aclCreateTensor(shape.data(), shape.size(), dtype, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, data),
            aclDestroyTensor};
  }

  void Launch(const Step& step, aclrtStream stream) const {
    const size_t size = step.count * kCellSize;
    const Tensor to = Describe(At(step.to), {step.count, kCellSize});
    const Tensor from = Describe(At(step.from), {step.count, kCellSize});
    const Tensor all = Describe(At(0), {kDeviceCells, kCellSize});
    uint64_t workspace = 0;
    aclOpExecutor* executor = nullptr;
    if (step.kind == Kind::kFill) {
      Must(aclrtMemsetAsync(At(step.to), size, 0xFD, size, stream));
    } else if (step.kind == Kind::kAbs) {
      Must(aclnnAbsGetWorkspaceSize(from.get(), to.get(), &workspace, &executor));
      Must(aclnnAbs(workspace_, workspace, executor, stream));
    } else if (step.kind == Kind::kSlice) {
      Must(aclnnSliceGetWorkspaceSize(all.get(), 0, step.from, step.from + step.count, 1, to.get(),
                                      &workspace, &executor));
      Must(aclnnSlice(workspace_, workspace, executor, stream));
    } else if (step.kind == Kind::kIndexCopy) {
      const Tensor rows = Describe(numbers_ + step.to, {step.count}, ACL_INT64);
      Must(
          aclnnInplaceIndexCopyGetWorkspaceSize(all.get(), 0, rows.get(), from.get(), &workspace, &executor));
      Must(aclnnInplaceIndexCopy(workspace_, workspace, executor, stream));
    } else if (step.kind == Kind::kKernel) {
      Must(FOOTHILL_LAUNCHER("CopyCells", foothill::abi::Grid(step.count, nullptr, stream), CopyCells)(
          At(step.to), At(step.from)));
    } else {
      Must(aclrtMemcpyAsync(At(step.to), size, At(step.from), size, ACL_MEMCPY_DEFAULT, stream));
    }
  }

  void Touch(const Step& step) const {
    std::vector<uint8_t> values(step.count * kCellSize, 0xFD);
    const size_t size = values.size();
    if (step.kind == Kind::kUpload)
      Must(aclrtMemcpy(At(step.to), size, values.data(), size, ACL_MEMCPY_HOST_TO_DEVICE));
    if (step.kind == Kind::kDownload)
      Must(aclrtMemcpy(values.data(), size, At(step.from), size, ACL_MEMCPY_DEVICE_TO_HOST));
    if (step.kind == Kind::kReadPinned) values[0] = *static_cast<volatile uint8_t*>(At(step.from));
    if (step.kind == Kind::kWritePinned) *static_cast<volatile uint8_t*>(At(step.to)) = 1;
  }

  void Wait(const Step& step, aclrtStream& awaited) {
    aclrtEvent event = nullptr;
    Must(aclrtCreateEvent(&event));
    Must(aclrtRecordEvent(event, awaited));
    float milliseconds = 0;
    aclrtEventRecordedStatus recorded = ACL_EVENT_RECORDED_STATUS_NOT_READY;
    aclrtEventWaitStatus waited = ACL_EVENT_WAIT_STATUS_NOT_READY;
    switch (step.kind) {
      case Kind::kWaitEvent:
        Must(aclrtStreamWaitEvent(streams_[step.stream], event));
        break;
      case Kind::kSyncStream:
        Must(aclrtSynchronizeStream(awaited));
        break;
      case Kind::kSyncEvent:
        Must(aclrtSynchronizeEvent(event));
        break;
      case Kind::kQueryEvent:
        while (recorded != ACL_EVENT_RECORDED_STATUS_COMPLETE) Must(aclrtQueryEventStatus(event, &recorded));
        break;
      case Kind::kQueryWait:
        Must(aclrtStreamWaitEvent(nullptr, event));
        while (waited != ACL_EVENT_WAIT_STATUS_COMPLETE) Must(aclrtQueryEventWaitStatus(event, &waited));
        break;
      case Kind::kElapsedTime:
        Must(aclrtEventElapsedTime(&milliseconds, event, event));
        break;
      case Kind::kCallback:
        Must(aclrtLaunchCallback([](void*) {}, nullptr, ACL_CALLBACK_NO_BLOCK, awaited));
        Must(aclrtProcessReport(-1));
        break;
      case Kind::kDestroyStream:
        Must(aclrtDestroyStream(awaited));
        Open(awaited);
        break;
      default:
        Must(aclrtSynchronizeDevice());
    }
    Must(aclrtDestroyEvent(event));
  }

  std::array<void*, kPinnedCells> pinned_{};
  int64_t* numbers_ = nullptr;
  void* workspace_ = nullptr;
  std::array<aclrtStream, kStreams> streams_{};
};

class HostProgram final : public Program {
 public:
  explicit HostProgram(uint64_t seed) : dice_(seed) {
    while (steps_.size() < 40) {
      const int choice = dice_.Below(12);
      choice == 0   ? AddCapture()
      : choice == 1 ? AddBlockingCallback()
                    : AddInOrder(Choose(dice_.Below(kStreams + 1)));
    }
  }

  std::vector<size_t> Syncs() const override { return SyncsAmong(steps_); }
  bool HasRaceWithout(size_t left_out) const override { return FindsRace(Model(), steps_, left_out); }

  Cells Run(size_t left_out) const override {
    Machine machine;
    for (size_t position = 0; position < steps_.size(); ++position) {
      if (position == left_out) continue;
      const Step& step = steps_[position];
      if (step.kind != Kind::kBlockingCallback) {
        machine.Do(step);
        continue;
      }
      machine.DoInBlockingCallback(step.other, steps_[position + 1], steps_[position + 2]);
      position += 2;
    }
    return defined_;
  }

  std::string Text() const override {
    std::ostringstream text;
    for (const Step& step : steps_) {
      text << &step - steps_.data() << ": kind " << static_cast<int>(step.kind) << " on " << step.stream
           << ", other " << step.other << ", " << step.count << " cells from " << step.from << " to "
           << step.to << '\n';
    }
    return text.str();
  }

 private:
  // A step that uses no undefined cell, though it may move some.
  Step Choose(int stream) {
    while (true) {
      const auto kind = static_cast<Kind>(stream == kHost ? 8 + dice_.Below(4) : dice_.Below(8));
      const bool to_pinned = kind == Kind::kToPinned || kind == Kind::kWritePinned;
      const bool from_pinned = kind == Kind::kFromPinned || kind == Kind::kReadPinned;
      const int count = to_pinned || from_pinned ? 1 : 1 + dice_.Below(3);
      const auto place = [&](bool is_pinned) {
        return is_pinned ? kDeviceCells + dice_.Below(kPinnedCells) : dice_.Below(kDeviceCells + 1 - count);
      };
      const int to = place(to_pinned);
      const int from = place(from_pinned);
      const bool reads = kind != Kind::kFill && kind != Kind::kUpload && kind != Kind::kWritePinned;
      const bool writes = kind != Kind::kDownload && kind != Kind::kReadPinned;
      const Touches touches = {Span(from, reads ? count : 0), Span(to, writes ? count : 0)};
      const bool uses_values = kind == Kind::kAbs || kind == Kind::kToPinned || kind == Kind::kDownload;
      if ((touches.reads & touches.writes).any() || (uses_values && (touches.reads & ~defined_).any()))
        continue;
      for (int cell = 0; writes && cell < count; ++cell)
        defined_[to + cell] = !reads || defined_[from + cell];
      return {kind, stream, 0, to, from, count, touches};
    }
  }

  void Add(const Step& step) {
    model_.Take(step);
    steps_.push_back(step);
  }

  void AddWait(int stream, int other) {
    const bool by_event = stream != kHost && (is_capturing_ || dice_.Below(3) > 0);
    const int first = static_cast<int>(Kind::kSyncStream);
    Add(by_event ? Step{Kind::kWaitEvent, stream, other}
                 : Step{static_cast<Kind>(first + dice_.Below(8)), kHost, other});
  }

  void AddInOrder(const Step& step) {
    while (const std::optional<int> rival = model_.FindRival(step)) AddWait(step.stream, *rival);
    Add(step);
  }

  void AddBlockingCallback() {
    const int stream = dice_.Below(kStreams);
    const Step own = Choose(kHost);
    const Step held = Choose(stream);
    for (Step step : {own, held}) {
      step.stream = stream;
      while (const std::optional<int> rival = model_.FindRival(step)) AddWait(stream, *rival);
    }
    for (const Step& step : {Step{Kind::kBlockingCallback, kHost, stream}, own, held}) Add(step);
  }

  void AddCapture() {
    const int replaying = dice_.Below(kStreams);
    for (int other = 0; other < kStreams; ++other) {
      if (!model_.IsBehind(replaying, other)) AddWait(replaying, other);
    }
    Add({Kind::kBeginCapture, replaying});
    is_capturing_ = true;
    for (int count = 2 + dice_.Below(6); count > 0; --count) AddInOrder(Choose(dice_.Below(kStreams)));
    is_capturing_ = false;
    Add({Kind::kEndCapture, replaying});
  }

  Dice dice_;
  Model model_;
  std::vector<Step> steps_;
  Cells defined_ = Span(kDeviceCells, kPinnedCells);
  bool is_capturing_ = false;
};

}  // namespace

std::unique_ptr<Program> MakeHostProgram(uint64_t seed) { return std::make_unique<HostProgram>(seed); }

}  // namespace generator
