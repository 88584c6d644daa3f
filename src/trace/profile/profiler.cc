#include "trace/profile/profiler.h"

#include "base/debug/subscribe.h"
#include "base/settings.h"
#include "trace/profile/journal.h"
#include "trace/profile/launch_profile.h"

namespace foothill::profile {
namespace {

struct CostsOfThisChip : Costs {
  CostsOfThisChip() : Costs(*GetSettings().chip, GetSettings().cost_file) {}
};

class Profiler final : public ascendc::KernelObserver {
 public:
  void Open(const std::string& path) {
    Immortal<CostsOfThisChip>();
    const std::lock_guard lock(mutex_);
    journals_.try_emplace(path, path);
  }

  void Close(const std::string& path) {
    const std::lock_guard lock(mutex_);
    journals_.erase(path);
  }

  bool IsOn() {
    const std::lock_guard lock(mutex_);
    return !journals_.empty();
  }

 private:
  std::unique_ptr<ascendc::GridObserver> Watch(const ascendc::LaunchState& launch) override {
    if (!IsOn()) return nullptr;
    return std::make_unique<LaunchProfile>(
        Immortal<CostsOfThisChip>(), launch,
        [this](const LaunchRecord& record, FunctionRef<std::vector<Track>()> make_tracks) {
          const std::lock_guard lock(mutex_);
          for (auto& [path, journal] : journals_) journal.Write(record, make_tracks);
        });
  }

  ForkSafeMutex mutex_;
  std::map<std::string, JournalWriter> journals_;
};

// It listens from the start, since the list of observers cannot change while kernels run.
[[gnu::constructor(101)]] void RegisterProfiler() {
  Subscribe<Profiler, ascendc::KernelObserver>();
  AddObserverStart([] {
    if (!GetSettings().profile_journal.empty()) Immortal<Profiler>().Open(GetSettings().profile_journal);
  });
}

}  // namespace

void StartProfile(const std::string& journal) {
  Immortal<Profiler>().Open(journal);
  KeepObserved(true);
}

void StopProfile(const std::string& journal) {
  KeepObserved(false);
  Immortal<Profiler>().Close(journal);
}

bool IsProfiling() { return MayBeObserved() && StartObservers() && Immortal<Profiler>().IsOn(); }

}  // namespace foothill::profile
