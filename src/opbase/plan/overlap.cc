#include "opbase/plan/overlap.h"

#include <algorithm>

#include "base/types/overlap.h"
#include "compute/elementwise/elementwise.h"

namespace foothill {
namespace {

struct MemoryUse {
  ByteRange bytes;
  uint32_t step;
  uint32_t operand;
  bool writes;
};

}  // namespace

bool MustBeCopied(const View& input, Access access, const View& output, bool output_overlaps_itself) {
  const bool same_elements = input.data == output.data && SizeOf(input.dtype) == SizeOf(output.dtype) &&
                             input.layout == output.layout;
  if (same_elements) return access != Access::kReadInStep || output_overlaps_itself;
  return MayOverlap(input, output);
}

Buffer RedirectToCopy(View& input) {
  const View distinct = {input.data, input.dtype, input.layout.WithoutRepeats()};
  Buffer buffer = AllocateBuffer(distinct.layout.shape.ElementCount() * SizeOf(input.dtype));
  const View copy = {buffer.get(), input.dtype, Layout::Dense(distinct.layout.shape)};
  compute::Copy(copy, distinct);
  input = {copy.data, copy.dtype, copy.layout.BroadcastTo(input.layout.shape)};
  return buffer;
}

// Ranges that intersect, directly or by way of others, form a group. A read is listed if any write of its
// group comes in an earlier step.
std::vector<uint32_t> FindOverwrittenInputs(const Plan& plan, std::span<const View> views) {
  std::vector<uint32_t> overwritten;
  if (plan.is_authored || plan.steps.size() < 2) return overwritten;
  SmallVector<MemoryUse, kUsualOperands> uses;
  for (uint32_t step = 0; step < plan.steps.size(); ++step) {
    uint32_t index = plan.steps[step].first_operand;
    for (const Operand& operand : plan.OperandsOf(plan.steps[step])) {
      const Argument& argument = plan.ArgumentOf(operand);
      const bool writes = operand.access == Access::kWrite;
      if ((writes ? argument.is_output : argument.is_input) && !operand.layout.shape.IsEmpty())
        uses.push_back({views[index].Bytes(), step, index, writes});
      ++index;
    }
  }
  std::ranges::sort(uses, {}, [](const MemoryUse& use) { return std::pair(use.bytes.begin, use.bytes.end); });
  for (const MemoryUse* first = uses.begin(); first != uses.end();) {
    uint32_t first_write = UINT32_MAX;
    const MemoryUse* next = first;
    for (uintptr_t end = first->bytes.end; next != uses.end() && next->bytes.begin < end; ++next) {
      end = std::max(end, next->bytes.end);
      if (next->writes) first_write = std::min(first_write, next->step);
    }
    for (; first != next; ++first) {
      if (!first->writes && first->step > first_write) overwritten.push_back(first->operand);
    }
  }
  return overwritten;
}

}  // namespace foothill
