#include "base/built_for.h"

#include <algorithm>
#include <atomic>

#include "base/settings.h"
#include "base/system/append_file.h"
#include "base/system/process.h"
#include "base/util/text.h"

namespace foothill {
namespace {

struct Builds {
  ForkSafeMutex mutex;
  std::vector<BuiltFor> all;
  size_t compared_count = 0;
};

std::atomic<bool> has_new_builds = false;

}  // namespace

void AddBuiltFor(BuiltFor built) {
  auto& builds = Immortal<Builds>();
  const std::lock_guard lock(builds.mutex);
  if (std::ranges::any_of(
          builds.all, [&](const BuiltFor& each) { return each.chip == built.chip && each.fit == built.fit; }))
    return;
  builds.all.push_back(built);
  has_new_builds = true;
}

std::vector<BuiltFor> AllBuiltFor() {
  auto& builds = Immortal<Builds>();
  const std::lock_guard lock(builds.mutex);
  return builds.all;
}

void WarnOfOtherChips() {
  if (!has_new_builds.load(std::memory_order_relaxed) || !has_new_builds.exchange(false)) return;
  const Chip& simulated = *GetSettings().chip;
  auto& builds = Immortal<Builds>();
  const std::lock_guard lock(builds.mutex);
  while (builds.compared_count < builds.all.size()) {
    const auto [chip, fit] = builds.all[builds.compared_count++];
    if (fit == BuiltFor::Fit::kPreferred || chip == &simulated) continue;
    if (fit == BuiltFor::Fit::kFamily && chip->family == simulated.family) continue;
    Append(
        STDERR_FILENO,
        Format("foothill: warning: this program has kernels that were built for {}, but the simulated chip "
               "is {}; set FOOTHILL_SOC={}\n",
               fit == BuiltFor::Fit::kChip ? chip->name : chip->family->name, simulated.name, chip->name));
  }
}

}  // namespace foothill
