#include "opbase/plan/temporaries.h"

#include <algorithm>

#include "base/debug/dcheck.h"
#include "base/util/integer.h"

namespace foothill {
namespace {

constexpr uint64_t kScratchAlignment = 512;
constexpr uint64_t kMaxScratch = uint64_t{1} << 56;

template <class T>
SmallVector<T, kUsualArguments> OneForEachArgument(const Plan& plan, T value) {
  SmallVector<T, kUsualArguments> values;
  while (values.size() < plan.arguments.size()) values.push_back(value);
  return values;
}

struct Life {
  Argument* temporary;
  uint64_t size;
  size_t first_step;
  size_t last_step;
};

// In the order in which they begin.
void FindLives(Plan& plan, SmallVector<Life, kUsualArguments>& lives) {
  auto life_of = OneForEachArgument(plan, -1);
  for (size_t step = 0; step < plan.steps.size(); ++step) {
    for (const Operand& operand : plan.OperandsOf(plan.steps[step])) {
      Argument& argument = plan.arguments[operand.argument];
      if (!argument.is_temporary || operand.layout.shape.IsEmpty()) continue;
      if (life_of[operand.argument] < 0) {
        FOOTHILL_DCHECK(plan.is_authored || operand.access == Access::kWrite);
        life_of[operand.argument] = static_cast<int>(lives.size());
        lives.push_back({&argument, 0, step, step});
      }
      Life& life = lives[life_of[operand.argument]];
      life.size = std::max<uint64_t>(life.size, operand.Reach().second);
      life.last_step = step;
    }
  }
}

// The best layout is NP-hard to find. The largest first, each in the lowest gap, comes close.
uint64_t LayOut(std::span<Life> lives) {
  std::ranges::sort(lives, std::greater(),
                    [](const Life& life) { return std::pair(life.size, life.temporary); });
  const auto offset_of = [](const Life& life) { return life.temporary->scratch_offset; };
  uint64_t total = 0;
  for (auto next = lives.begin(); next != lives.end(); ++next) {
    const std::span placed(lives.begin(), next);  // by offset
    uint64_t offset = 0;
    for (const Life& other : placed) {
      if (other.last_step < next->first_step || next->last_step < other.first_step) continue;
      if (offset + next->size <= offset_of(other)) break;
      offset = std::max(offset, offset_of(other) + RoundUp(other.size, kScratchAlignment));
    }
    next->temporary->scratch_offset = offset;
    total = std::max(total, offset + RoundUp(next->size, kScratchAlignment));
    if (total > kMaxScratch) Fail(ACLNN_ERR_PARAM_INVALID, "the workspace would have more than 2^56 bytes");
    std::rotate(next - (placed.end() - std::ranges::upper_bound(placed, offset, {}, offset_of)), next,
                next + 1);
  }
  return total;
}

}  // namespace

void ForwardCopies(Plan& plan) {
  auto uses = OneForEachArgument(plan, 0);
  for (const Operand& operand : plan.operands) ++uses[operand.argument];
  size_t kept_steps = 0;
  uint32_t kept_operands = 0;
  for (Step step : plan.steps) {
    const std::span<const Operand> operands = plan.OperandsOf(step);
    if (step.form == Step::Form::kCopy && kept_steps > 0 &&
        plan.steps[kept_steps - 1].form == Step::Form::kConverting) {
      Step& writer = plan.steps[kept_steps - 1];
      Operand& written = plan.operands[writer.first_operand];
      const Operand& copied = operands[1];
      if (plan.ArgumentOf(copied).is_temporary && uses[copied.argument] == 2 &&
          written.argument == copied.argument && written.offset == copied.offset &&
          written.layout == copied.layout) {
        // A second copy must not skip the rounding of this one.
        if (operands[0].dtype != written.dtype) writer.form = Step::Form::kOther;
        written = operands[0];
        continue;
      }
    }
    if (step.first_operand != kept_operands) std::ranges::copy(operands, &plan.operands[kept_operands]);
    step.first_operand = std::exchange(kept_operands, kept_operands + step.operand_count);
    plan.steps[kept_steps++] = step;
  }
  plan.steps.truncate(kept_steps);
  plan.operands.truncate(kept_operands);
}

// Runs of lives that no other reaches into are laid out apart, so a long list of small composites costs no
// more than the sum of them.
void LayOutTemporaries(Plan& plan) {
  SmallVector<Life, kUsualArguments> lives;
  FindLives(plan, lives);
  plan.scratch_size = 0;
  for (Life* first = lives.begin(); first != lives.end();) {
    Life* next = first;
    for (size_t last_step = first->last_step; next != lives.end() && next->first_step <= last_step; ++next)
      last_step = std::max(last_step, next->last_step);
    plan.scratch_size = std::max(plan.scratch_size, LayOut({first, next}));
    first = next;
  }
}

}  // namespace foothill
