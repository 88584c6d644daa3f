// Reports the operators and instructions that break a rule of the judged chips, and makes operators refuse as
// the simulated chip would.
#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "base/built_for.h"
#include "base/settings.h"
#include "base/system/process.h"
#include "check/checkers.h"
#include "check/kernel/block_checker.h"
#include "check/rules/judge.h"
#include "check/state/current_call.h"

namespace foothill::check {
namespace {

// Those of --chip, or else the simulated one and those that kernels were built for.
std::vector<const Chip*> JudgedChips() {
  const Settings& settings = GetSettings();
  if (!settings.checked_chips.empty()) return settings.checked_chips;
  std::vector<const Chip*> chips = {settings.chip};
  for (const BuiltFor& built : AllBuiltFor()) {
    if (built.fit != BuiltFor::Fit::kPreferred &&
        std::ranges::count(chips, built.chip->family, &Chip::family) == 0)
      chips.push_back(built.chip);
  }
  return chips;
}

struct DeviceFinding {
  DeviceFinding(const SharedBreach& breach, const std::string& subject)
      : kind(breach.IsError() ? Kind::kFailsOnDevice : Kind::kMayFailOnDevice),
        key(CallSite::Of(Format("rule {} {} {}", breach.rule->line, breach.topic, Join(breach.chips)).c_str(),
                         {})),
        description{breach.Sentence(subject), {{nullptr, breach.rule.Evidence()}}, breach.instead} {}

  Kind kind;
  const CallSite* key;  // stands in for the second party, so that two breaches at one place are two findings
  Description description;
};

class DeviceRefusals final : public CallObserver {
  void OnPlanned(const DescribedCall& call, CallVerdict* verdict) override {
    const Settings& settings = GetSettings();
    for (const Breach& breach : BreachesOf(call, *settings.chip->family)) {
      if (!breach.IsRefusal() || (settings.refusing == Refusing::kObserved && !breach.IsError())) continue;
      verdict->refusal = breach.rule->status;
      verdict->cause = Format("FOOTHILL_REFUSE is set, and {}{}{} [{}]",
                              SharedBreach{breach, {settings.chip->name}}.Sentence("this"),
                              breach.instead.empty() ? "" : "; ", breach.instead, breach.rule.Evidence());
      return;
    }
  }
};

class OperatorRules final : public CallObserver {
  void OnPlanned(const DescribedCall& call, CallVerdict* verdict) override {
    std::vector<const Chip*> chips = JudgedChips();
    // The program is about to deal with that refusal, as it would on the device.
    if (verdict->refusal != ACL_SUCCESS)
      std::erase_if(chips, [](const Chip* chip) { return chip->family == GetSettings().chip->family; });
    for (const SharedBreach& breach : BreachesOf(call, chips)) {
      const DeviceFinding finding(breach, call.name);
      Report(finding.kind, CurrentCall(), finding.key, [&] { return finding.description; });
    }
  }
};

class SharedDevices final : public RuntimeObserver {
  void OnRankJoined(int rank, std::optional<int> twin) override {
    if (!twin) return;
    Report(Kind::kMayFailOnDevice, CurrentCall(), nullptr, [&] {
      return Description{
          Format("ranks {} and {} use the same device, which a communicator of NPUs does not allow",
                 std::min(rank, *twin), std::max(rank, *twin)),
          {{nullptr, "inferred"}},
          "give each rank a device of its own, with aclrtSetDevice or torch.npu.set_device"};
    });
  }
};

using DeviceFindings = std::shared_ptr<const std::vector<DeviceFinding>>;

std::vector<DeviceFinding> JudgeInstruction(const ascendc::TypedInstruction& instruction) {
  DescribedCall call = {Format("AscendC::{}", instruction.name), {}};
  if (instruction.dst) call.arguments.push_back({.name = "dst", .tensors = {{*instruction.dst}}});
  if (instruction.src) call.arguments.push_back({.name = "src", .tensors = {{*instruction.src}}});
  if (!instruction.mode.empty())
    call.arguments.push_back({.name = "mode", .text = std::string(instruction.mode)});
  if (instruction.count)
    call.arguments.push_back({.name = "count", .numbers = {static_cast<double>(*instruction.count)}});
  std::vector<DeviceFinding> findings;
  for (const SharedBreach& breach : BreachesOf(call, JudgedChips())) {
    if (breach.rule->form != Rule::Form::kCoarser)
      findings.emplace_back(breach, std::string(instruction.name));
  }
  return findings;
}

constexpr size_t kMaxJudged = 4096;

// Judging takes far longer than most blocks do, so all of them share its results.
DeviceFindings FindingsOf(const ascendc::TypedInstruction& instruction) {
  struct Judged {
    ForkSafeMutex mutex;
    std::set<std::string, std::less<>> names;  // since a kernel's library, with its literals, may be unloaded
    std::map<ascendc::TypedInstruction, DeviceFindings> findings;
  };
  auto& judged = Immortal<Judged>();
  {
    const std::lock_guard lock(judged.mutex);
    if (const auto found = judged.findings.find(instruction); found != judged.findings.end())
      return found->second;
  }
  DeviceFindings findings = std::make_shared<std::vector<DeviceFinding>>(JudgeInstruction(instruction));
  const std::lock_guard lock(judged.mutex);
  if (judged.findings.size() == kMaxJudged) judged.findings.clear();
  ascendc::TypedInstruction key = instruction;
  key.name = *judged.names.emplace(instruction.name).first;
  judged.findings.emplace(key, findings);
  return findings;
}

class InstructionRules final : public BlockChecker {
 public:
  using BlockChecker::BlockChecker;

 private:
  void OnInstruction(const ascendc::TypedInstruction& instruction) override {
    Judge(instruction);
    is_judged_ = true;
  }

  // Of the others, only whether the chip has them is judged.
  void OnOperation(const ascendc::Operation& operation) override {
    if (!std::exchange(is_judged_, false) && !operation.is_second_result) Judge({core().instruction()});
  }

  void Judge(const ascendc::TypedInstruction& instruction) {
    if (known_.size() == kMaxJudged) known_.clear();
    DeviceFindings& findings = known_[instruction];
    if (findings == nullptr) findings = FindingsOf(instruction);
    for (const DeviceFinding& finding : *findings)
      ReportInBlock(finding.kind, core().Site(), finding.key, [&] { return finding.description; });
  }

  std::map<ascendc::TypedInstruction, DeviceFindings> known_;  // saves the lock
  bool is_judged_ = false;
};

}  // namespace

void RefuseAsDevice() { Subscribe<DeviceRefusals, CallObserver>(); }

void CheckDeviceRules() {
  Subscribe<OperatorRules, CallObserver>();
  Subscribe<SharedDevices, RuntimeObserver>();
  Subscribe<EachBlock<InstructionRules>, ascendc::KernelObserver>();
}

}  // namespace foothill::check
