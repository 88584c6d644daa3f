#include "check/report/reporter.h"

#include <unistd.h>

#include <bit>
#include <map>
#include <tuple>

#include "base/settings.h"
#include "base/system/append_file.h"
#include "base/system/process.h"
#include "check/report/filters.h"
#include "check/report/journal.h"
#include "check/state/lock.h"

namespace foothill::check {
namespace {

// Finding the lines of a stack takes many milliseconds.
constexpr size_t kMaxResolvedSites = 8192;
constexpr size_t kMaxSitePairs = 65536;
// Findings whose stacks agree this far are one.
constexpr size_t kFoldedFrames = 2;
constexpr size_t kSuppressed = SIZE_MAX;

class Reporter {
 public:
  void Start() {
    const Settings& settings = GetSettings();
    disabled_ = ParseKinds(settings.disabled_checks, "FOOTHILL_CHECK_DISABLE");
    if (!settings.suppression_file.empty()) suppressions_ = Suppressions(settings.suppression_file);
    if (settings.journal_file.empty()) return;
    owner_ = settings.journal_owner.empty() ? std::to_string(getpid()) : settings.journal_owner;
    journal_ = OpenForAppending(settings.journal_file, "FOOTHILL_CHECK_JOURNAL");
    Append(journal_, StartEntry());
  }

  bool IsEnabled(Kind kind) const { return !disabled_[static_cast<size_t>(kind)]; }

  void Add(Kind kind, const CallSite& site, const CallSite* other, FunctionRef<Description()> describe) {
    const std::tuple key(kind, &site, other);
    const auto known = by_sites_.find(key);
    const size_t index = known != by_sites_.end() ? known->second : Learn(kind, site, other, describe);
    if (known == by_sites_.end() && by_sites_.size() < kMaxSitePairs) by_sites_.emplace(key, index);
    // After a crash, a count is at least half of the truth.
    if (index != kSuppressed && std::has_single_bit(++findings_[index].count)) Record(index);
  }

  void RecordAll() {
    for (size_t index = 0; index < findings_.size(); ++index) Record(index);
  }

  void SetOwner(const char* owner) { owner_ = owner; }

  bool Finish() {
    RecordAll();
    if (journal_ >= 0 || findings_.empty()) return false;
    Append(STDERR_FILENO, Summary(findings_));
    return AnyFails(findings_, GetSettings().checking == Checking::kStrict);
  }

  void ForgetParent() {
    findings_.clear();
    recorded_counts_.clear();
    by_sites_.clear();
    by_identity_.clear();
  }

 private:
  size_t Learn(Kind kind, const CallSite& site, const CallSite* other, FunctionRef<Description()> describe) {
    std::string identity(InfoOf(kind).name);
    for (const CallSite* party : {&site, other}) {
      if (party == nullptr) continue;
      if (stacks_.size() >= kMaxResolvedSites && !stacks_.contains(party)) return Keep(Unlisted(kind));
      const std::vector<SourcePlace>& stack = StackOf(party);
      if (suppressions_.Match(kind, party->call, stack)) return kSuppressed;
      identity +=
          Format(" {} {}", party->call, Join(std::span(stack).first(std::min(stack.size(), kFoldedFrames))));
    }
    if (const auto known = by_identity_.find(identity); known != by_identity_.end()) return known->second;
    if (findings_.size() >= kMaxFindings) return Keep(Unlisted(kind));
    const Description description = describe();
    Finding finding = {kind,
                       identity,
                       {description.text, StackOf(&site)},
                       {},
                       description.fix.empty() ? InfoOf(kind).fix : description.fix,
                       0};
    for (const Note& note : description.notes) {
      if (!note.text.empty()) finding.notes.push_back({note.text, StackOf(note.site)});
    }
    return Keep(finding);
  }

  size_t Keep(const Finding& finding) {
    const auto [entry, is_new] = by_identity_.emplace(finding.identity, findings_.size());
    if (is_new) {
      findings_.push_back(finding);
      recorded_counts_.push_back(0);
      if (finding.kind != Kind::kUnchecked) Append(STDERR_FILENO, FullText(finding));
    }
    return entry->second;
  }

  void Record(size_t index) {
    const Finding& finding = findings_[index];
    const uint64_t before = std::exchange(recorded_counts_[index], finding.count);
    if (journal_ >= 0 && before < finding.count)
      Append(journal_, before == 0 ? FindingEntry(finding, owner_)
                                   : RepeatEntry(finding, finding.count - before, owner_));
  }

  const std::vector<SourcePlace>& StackOf(const CallSite* site) {
    const auto [entry, is_new] = stacks_.try_emplace(site);
    if (is_new && site != nullptr) entry->second = site->Places();
    return entry->second;
  }

  KindSet disabled_;
  Suppressions suppressions_;
  int journal_ = -1;
  std::string owner_;
  std::vector<Finding> findings_;
  std::vector<uint64_t> recorded_counts_;
  std::map<std::tuple<Kind, const CallSite*, const CallSite*>, size_t> by_sites_;
  std::map<std::string, size_t> by_identity_;
  std::map<const CallSite*, std::vector<SourcePlace>> stacks_;
};

}  // namespace

void StartReporter() {
  Immortal<Reporter>().Start();
  OnFork(nullptr, nullptr, [] { Immortal<Reporter>().ForgetParent(); });
}

bool IsEnabled(Kind kind) { return Immortal<Reporter>().IsEnabled(kind); }

void Report(Kind kind, const CallSite& site, const CallSite* other, FunctionRef<Description()> describe) {
  if (!IsEnabled(kind)) return;
  const Lock lock;
  Immortal<Reporter>().Add(kind, site, other, describe);
}

void ReportUnchecked(const CallSite& site, const char* what) {
  // `what` stands in for the second party, so that two limits at one place are two notes.
  Report(Kind::kUnchecked, site, CallSite::Of(what, {}),
         [&] { return Description{Format("{}: {}", site.call, what)}; });
}

bool FinishReporter() {
  const Lock lock;
  return Immortal<Reporter>().Finish();
}

// For the pytest plugin, around each test: repeats are otherwise recorded only now and then. A worker of
// pytest-xdist may have started with the owner of its parent.
extern "C" void FoothillRecordFindings(const char* owner) {
  const Lock lock;
  Immortal<Reporter>().SetOwner(owner);
  Immortal<Reporter>().RecordAll();
}

}  // namespace foothill::check
