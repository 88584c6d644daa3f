// Every block runs the same steps. A cell of global memory has a tile for each block, and a step uses the
// block's own or its neighbour's.
#include <array>
#include <optional>
#include <sstream>

#include "acl/acl.h"
#include "foothill/ascendc/auto_sync.h"
#include "generator.h"
#include "kernel_operator.h"

namespace generator {
namespace {

using namespace AscendC;

constexpr int kBlocks = 3;
constexpr int kBuffers = 5;  // they are the cells after those of global memory
constexpr int kFirstBuffer = Program::kCells;
constexpr uint32_t kTile = 64;

enum Unit : uint8_t { kScalar, kVector, kCopyIn, kCopyOut, kUnits };
constexpr pipe_t kPipes[] = {PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3};

enum class KernelAction : uint8_t {
  kLoad,
  kStore,
  kDuplicate,
  kAdds,
  kGetValue,
  kSetValue,
  // Within a core, `unit` waits for `other`.
  kFlag,
  kQueue,
  kVectorBarrier,
  kFullBarrier,
  // Between cores.
  kSyncAll,
  kCrossCoreFlag,
};

struct KernelStep {
  bool IsSync() const { return kind >= KernelAction::kFlag; }

  KernelAction kind;
  Unit unit = kScalar;
  Unit other = kScalar;
  int to = 0;
  int from = 0;
  int shift = 0;  // 1 for the neighbour's tile
  Touches touches{};
};

class KernelModel {
 public:
  explicit KernelModel(bool has_auto_sync) : has_auto_sync_(has_auto_sync) {}

  // An earlier step that this one would race with. kUnits stands for another block.
  std::optional<Unit> FindRival(const KernelStep& step) const {
    KernelModel after = *this;
    after.InsertFlagsFor(step);
    for (size_t position = 0; position < steps_.size(); ++position) {
      const KernelStep& earlier = steps_[position];
      if (position >= last_meeting_ && Conflict(step, earlier, true)) return kUnits;
      const bool keeps_order = earlier.unit == step.unit && (step.unit != kVector || has_auto_sync_);
      if (!keeps_order && !after.known_[step.unit][position] && Conflict(step, earlier, false))
        return earlier.unit;
    }
    return std::nullopt;
  }

  void Take(const KernelStep& step) {
    if (step.kind >= KernelAction::kSyncAll) last_meeting_ = steps_.size();
    if (step.kind == KernelAction::kFullBarrier || step.kind == KernelAction::kSyncAll) {
      known_.fill(issued_[kScalar] | issued_[kVector] | issued_[kCopyIn] | issued_[kCopyOut]);
    } else if (step.kind != KernelAction::kCrossCoreFlag && step.IsSync()) {
      Wait(step.unit, step.other);
    } else if (!step.IsSync()) {
      InsertFlagsFor(step);
      issued_[step.unit].set(steps_.size());
      // The scalar unit has its value before it issues anything more.
      if (step.kind == KernelAction::kGetValue) {
        for (Steps& known : known_) known.set(steps_.size());
      }
      steps_.push_back(step);
    }
  }

 private:
  static bool Conflict(const KernelStep& a, const KernelStep& b, bool between_blocks) {
    const Cells global = Span(0, Program::kCells);
    const Cells shared =
        between_blocks ? (a.shift != b.shift ? global : Cells()) : (a.shift == b.shift ? ~Cells() : ~global);
    return Touches{a.touches.reads & shared, a.touches.writes & shared}.ConflictWith(b.touches);
  }

  // What the scalar unit waits for is done before it issues anything more.
  void Wait(Unit unit, Unit other) {
    const Steps done = known_[other] | issued_[other];
    if (unit != kScalar) {
      known_[unit] |= done;
      return;
    }
    for (Steps& known : known_) known |= done & ~issued_[kScalar];
  }

  void InsertFlagsFor(const KernelStep& step) {
    for (const Unit other : {kScalar, kVector, kCopyIn, kCopyOut}) {
      for (size_t position = 0; has_auto_sync_ && position < steps_.size(); ++position) {
        const KernelStep& earlier = steps_[position];
        if (earlier.unit == other && (other == kScalar) != (step.unit == kScalar) &&
            !known_[step.unit][position] && Conflict(step, earlier, false))
          Wait(step.unit, other);
      }
    }
  }

  bool has_auto_sync_;
  std::vector<KernelStep> steps_;
  std::array<Steps, kUnits> issued_{};
  std::array<Steps, kUnits> known_{};
  size_t last_meeting_ = 0;
};

template <class Queue>
void PassThrough(Queue& queue, bool hands_over) {
  const LocalTensor<float> tensor = queue.template AllocTensor<float>();
  if (hands_over) queue.EnQue(tensor), queue.template DeQue<float>();
  queue.FreeTensor(tensor);
  if (!hands_over) queue.FreeTensor(queue.template AllocTensor<float>());
}

// A new queue for each, whose one buffer goes from the producer to the consumer, or back.
void WaitByQueue(TPipe& pipe, Unit unit, Unit other) {
  const auto pass = [&](auto queue, Unit producer) {
    pipe.InitBuffer(queue, 1, 32);
    PassThrough(queue, other == producer);
  };
  if (unit != kCopyOut && other != kCopyOut) return pass(TQue<TPosition::VECIN, 1>(), kCopyIn);
  if (unit != kCopyIn && other != kCopyIn) return pass(TQue<TPosition::VECOUT, 1>(), kVector);
  pass(TQueBind<TPosition::VECIN, TPosition::VECOUT, 1>(), kCopyIn);
}

struct Script {
  const std::vector<KernelStep>* steps;
  size_t left_out;
  bool has_auto_sync;
};

__global__ __aicore__ void Interpret(GM_ADDR memory, Script script) {
  if (!script.has_auto_sync) foothill::abi::TurnAutoSyncOff();
  TPipe pipe;
  std::array<TBuf<>, kBuffers> buffers;
  for (TBuf<>& buffer : buffers) pipe.InitBuffer(buffer, kTile * sizeof(float));
  GlobalTensor<float> all;
  all.SetGlobalBuffer(reinterpret_cast<float*>(memory));
  const auto local = [&](int cell) { return buffers[cell - kFirstBuffer].Get<float>(); };
  for (const KernelStep& step : *script.steps) {
    if (static_cast<size_t>(&step - script.steps->data()) == script.left_out) continue;
    const auto global = [&](int cell) {
      return all[(cell * kBlocks + (GetBlockIdx() + step.shift) % kBlocks) * kTile];
    };
    const int event = 8 * kPipes[step.other] + kPipes[step.unit];
    switch (step.kind) {
      case KernelAction::kLoad:
        DataCopy(local(step.to), global(step.from), kTile);
        break;
      case KernelAction::kStore:
        DataCopy(global(step.to), local(step.from), kTile);
        break;
      case KernelAction::kDuplicate:
        Duplicate(local(step.to), 1.0F, kTile);
        break;
      case KernelAction::kAdds:
        Adds(local(step.to), local(step.from), 1.0F, kTile);
        break;
      case KernelAction::kGetValue:
        local(step.from).GetValue(3);
        break;
      case KernelAction::kSetValue:
        local(step.to).SetValue(3, 1);
        break;
      case KernelAction::kFlag:
        foothill::abi::SetFlag(event, 0), foothill::abi::WaitFlag(event, 0);
        break;
      case KernelAction::kQueue:
        WaitByQueue(pipe, step.unit, step.other);
        break;
      case KernelAction::kVectorBarrier:
        PipeBarrier<PIPE_V>();
        break;
      case KernelAction::kFullBarrier:
        PipeBarrier<PIPE_ALL>();
        break;
      case KernelAction::kSyncAll:
        SyncAll();
        break;
      case KernelAction::kCrossCoreFlag:
        CrossCoreSetFlag<0, PIPE_MTE3>(1), CrossCoreWaitFlag(1);
        break;
    }
  }
}

class KernelProgram final : public Program {
 public:
  explicit KernelProgram(uint64_t seed) : dice_(seed), has_auto_sync_(seed % 2 == 0) {
    KernelModel model(has_auto_sync_);
    const auto add = [&](const KernelStep& step) {
      model.Take(step);
      steps_.push_back(step);
    };
    while (steps_.size() < 40) {
      const KernelStep step = Choose();
      while (const std::optional<Unit> rival = model.FindRival(step)) add(ChooseSync(step.unit, *rival));
      add(step);
    }
  }

  std::vector<size_t> Syncs() const override { return SyncsAmong(steps_); }
  bool HasRaceWithout(size_t left_out) const override {
    return FindsRace(KernelModel(has_auto_sync_), steps_, left_out);
  }

  Cells Run(size_t left_out) const override {
    cell_size = kBlocks * kTile * sizeof(float);
    Must(aclrtMalloc(reinterpret_cast<void**>(&memory), kCells * cell_size, ACL_MEM_MALLOC_HUGE_FIRST));
    Must(aclrtMemset(memory, kWritten * cell_size, 0xFD, kWritten * cell_size));
    Must(FOOTHILL_LAUNCHER("Interpret", kBlocks, Interpret)(memory,
                                                            Script{&steps_, left_out, has_auto_sync_}));
    return defined_;
  }

  std::string Text() const override {
    std::ostringstream text;
    for (const KernelStep& step : steps_) {
      text << &step - steps_.data() << ": kind " << static_cast<int>(step.kind) << " on " << int{step.unit}
           << ", other " << int{step.other} << ", from " << step.from << " to " << step.to << ", shift "
           << step.shift << '\n';
    }
    return text.str();
  }

 private:
  // Of the cells of global memory, it uses a few, and half of those are written at the start.
  static constexpr int kUsed = 4;
  static constexpr int kWritten = 2;

  KernelStep Choose() {
    constexpr Unit kUnitOf[] = {kCopyIn, kCopyOut, kVector, kVector, kScalar, kScalar};
    while (true) {
      const auto kind = static_cast<KernelAction>(dice_.Below(6));
      const auto place = [&](bool is_global) {
        return is_global ? dice_.Below(kUsed) : kFirstBuffer + dice_.Below(kBuffers);
      };
      const int to = place(kind == KernelAction::kStore);
      const int from = place(kind == KernelAction::kLoad);
      const bool reads = kind != KernelAction::kDuplicate && kind != KernelAction::kSetValue;
      const bool writes = kind != KernelAction::kGetValue;
      if (kind == KernelAction::kGetValue && !defined_[from]) continue;
      if (writes && kind != KernelAction::kSetValue) defined_[to] = !reads || defined_[from];
      return {kind,
              kUnitOf[static_cast<int>(kind)],
              kScalar,
              to,
              from,
              dice_.Below(2),
              {Span(from, reads ? 1 : 0), Span(to, writes ? 1 : 0)}};
    }
  }

  KernelStep ChooseSync(Unit unit, Unit other) {
    if (other == kUnits) return {dice_.Below(2) == 0 ? KernelAction::kSyncAll : KernelAction::kCrossCoreFlag};
    if (dice_.Below(6) == 0) return {KernelAction::kFullBarrier};
    const bool by_queue = unit != kScalar && other != kScalar && dice_.Below(2) == 0;
    return {unit == other ? KernelAction::kVectorBarrier
            : by_queue    ? KernelAction::kQueue
                          : KernelAction::kFlag,
            unit, other};
  }

  Dice dice_;
  bool has_auto_sync_;
  std::vector<KernelStep> steps_;
  Cells defined_ = Span(0, kWritten);
};

}  // namespace

std::unique_ptr<Program> MakeKernelProgram(uint64_t seed) { return std::make_unique<KernelProgram>(seed); }

}  // namespace generator
