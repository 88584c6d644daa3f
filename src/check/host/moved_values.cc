#include "check/host/moved_values.h"

#include <cstdlib>
#include <cstring>

#include "base/system/buffer.h"
#include "check/state/lock.h"
#include "check/state/undefined_memory.h"
#include "compute/elementwise/elementwise.h"

namespace foothill::check {
namespace {

bool IsMoved(const Touch& touch) { return !touch.writes && !touch.steers && !touch.is_opaque; }

void ForEachUndefined(ByteRange bytes, MovedValues& moved, FunctionRef<void(ByteRange)> visit) {
  UndefinedMemory& memory = UndefinedMemory::Get();
  memory.ForEachIn(bytes, [&](ByteRange part) {
    if (moved.undefined.empty()) moved.tainted_by = memory.Explain(part.begin).second.site;
    visit(part);
  });
}

void FollowPiece(uintptr_t target, ByteRange source, MovedValues& moved) {
  ForEachUndefined(source, moved, [&](ByteRange part) {
    moved.undefined.Add({part.begin - source.begin + target, part.end - source.begin + target});
  });
}

// Its touches are rows of bytes.
void FollowCopy(const View& to, const View& from, MovedValues& moved) {
  for (int64_t row = 0; row < to.layout.shape[0]; ++row) {
    FollowPiece(reinterpret_cast<uintptr_t>(to.data + row * to.layout.strides[0]),
                ByteRange::Of(from.data + row * from.layout.strides[0], from.layout.shape[1]), moved);
  }
}

void FollowLookup(const WorkStep& step, const Touch& table, MovedValues& moved) {
  step.list_pieces(INT64_MAX, [&](ByteRange other_side, ByteRange of_table) {
    if (!table.writes) return FollowPiece(other_side.begin, of_table, moved);
    step.combines ? FollowPiece(of_table.begin, of_table, moved) : moved.undefined.Remove(of_table);
    FollowPiece(of_table.begin, other_side, moved);
  });
}

// Memory of the same layout as a view. The system commits only the pages that its elements lie in.
class StandIn {
 public:
  explicit StandIn(const View& real)
      : real_(real.Bytes()), memory_(static_cast<std::byte*>(std::calloc(real_.size(), 1))), view_(real) {
    if (!memory_) throw std::bad_alloc();
    view_.data = At(reinterpret_cast<uintptr_t>(real.data));
  }

  const View& view() const { return view_; }
  std::byte* At(uintptr_t real_address) const { return memory_.get() + (real_address - real_.begin); }

  void FillWithOnes() const {
    compute::Fill({view_.data, view_.dtype, view_.layout.WithoutRepeats()}, Scalar::Of(1));
  }

  void ZeroElementsIn(ByteRange real_part) const {
    const ByteRange offsets =
        RoundedOut({real_part.begin - real_.begin, real_part.end - real_.begin}, SizeOf(view_.dtype));
    std::memset(memory_.get() + offsets.begin, 0, offsets.size());
  }

 private:
  ByteRange real_;
  Buffer memory_;
  View view_;
};

// The step runs twice on stand-ins: with ones for all its values, and then with zeros for the undefined ones.
// Every dtype holds both, so the results differ just where an undefined value has gone.
void FollowByRerun(const WorkStep& step, MovedValues& moved) {
  const std::vector<Touch>& touches = step.touches;
  std::vector<std::pair<size_t, ByteRange>> undefined;  // with the index of the touch
  {
    const Lock lock;
    for (size_t index = 0; index < touches.size(); ++index) {
      if (!IsMoved(touches[index])) continue;
      ForEachRun(touches[index].view, [&](ByteRange run) {
        ForEachUndefined(run, moved, [&](ByteRange part) { undefined.emplace_back(index, part); });
      });
    }
  }
  if (undefined.empty()) return;
  std::vector<std::optional<StandIn>> stand_ins(touches.size());
  std::vector<View> views;
  for (size_t index = 0; index < touches.size(); ++index) {
    const Touch& touch = touches[index];
    views.push_back(touch.steers ? touch.view : stand_ins[index].emplace(touch.view).view());
    if (IsMoved(touch)) stand_ins[index]->FillWithOnes();
  }
  step.rerun(views);
  const View& out = touches[0].view;
  const StandIn second(out);
  views[0] = second.view();
  for (const auto& [index, part] : undefined) stand_ins[index]->ZeroElementsIn(part);
  step.rerun(views);
  const size_t size = SizeOf(out.dtype);
  const auto differs = [&](uintptr_t at) {
    return std::memcmp(stand_ins[0]->At(at), second.At(at), size) != 0;
  };
  ForEachRun(out, [&](ByteRange run) {
    for (uintptr_t at = run.begin; at < run.end; at += size) {
      const uintptr_t begin = at;
      while (at < run.end && differs(at)) at += size;
      moved.undefined.Add({begin, at});
    }
  });
}

}  // namespace

MovedValues FollowMove(const Work& work, const WorkStep& step) try {
  const std::vector<Touch>& touches = step.touches;
  MovedValues moved;
  {
    const Lock lock;
    if (std::ranges::none_of(touches, [&](const Touch& touch) {
          return (IsMoved(touch) || (touch.is_indexed && step.combines)) &&
                 UndefinedMemory::Get().MayHaveAny(touch.view.Bytes());
        }))
      return moved;
    if (work.kind == Work::Kind::kCopy) FollowCopy(touches[0].view, touches[1].view, moved);
    if (step.list_pieces) FollowLookup(step, *std::ranges::find_if(touches, &Touch::is_indexed), moved);
  }
  if (step.rerun) FollowByRerun(step, moved);
  return moved;
} catch (const Error&) {
  return {};  // the step itself is about to fail in the same way
} catch (const std::bad_alloc&) {
  ReportUnchecked(*work.site, "there is no memory to follow the undefined values that it moves");
  return {};
}

}  // namespace foothill::check
