// Running the steps of a plan, in the work of a stream. `views` always has one for each of its operands.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/system/buffer.h"
#include "opbase/plan/plan.h"

namespace foothill {

// Such an argument has no address until its plan runs.
inline bool IsInStreamScratch(const Plan& plan, const Argument& argument) {
  return argument.is_temporary && !plan.is_authored;
}

// One step alone. `views` are its own, and it may change them.
void RunStep(const Plan& plan, const Step& step, std::span<View> views, const AccessRules& rules);

// One launch, a step at a time. What it is given must outlive it.
class Execution {
 public:
  Execution(const Plan& plan, std::span<View> views, const AccessRules& rules, Stream& stream);

  // The operands that Begin reads, to copy them.
  std::span<const uint32_t> overwritten_inputs() const { return overwritten_inputs_; }

  // It writes nothing of the caller's, so a lack of memory leaves the outputs as they were.
  void Begin();
  // Each step in turn.
  void Run(const Step& step);

 private:
  const Plan& plan_;
  std::span<View> views_;
  const AccessRules& rules_;
  Stream& stream_;
  std::vector<uint32_t> overwritten_inputs_;
  std::vector<Buffer> copies_;
  Stream::Scratch scratch_;
};

void Execute(const Plan& plan, std::span<View> views, const AccessRules& rules, Stream& stream);

// For work that is queued. The result lives until the work is done; see runtime/pageable_writes.h.
std::vector<std::shared_ptr<void>> AnnounceWrites(const Plan& plan, std::span<const View> views);

}  // namespace foothill
