// Also finds leaks, and writes to host tensors that had no effect.
#include "check/host/handles.h"

#include <algorithm>
#include <unordered_map>

#include "base/client.h"
#include "base/debug/observer.h"
#include "base/util/text.h"
#include "check/checkers.h"
#include "check/state/current_call.h"
#include "check/state/lock.h"

namespace foothill::check {
namespace {

class Handles final : public CallObserver {
 public:
  std::vector<Note> HistoryOf(const void* handle) const {
    const Lock lock;
    const auto found = lives_.find(handle);
    if (found == lives_.end()) return {};
    const Life& life = found->second;
    std::vector<Note> notes = {{life.made, "it was made here"}};
    if (life.ended != nullptr) notes.push_back({life.ended, "its life ended here"});
    return notes;
  }

  void ReportLeaks() const {
    const Lock lock;
    std::vector<Life> leaks;
    for (const auto& [handle, life] : lives_) {
      if (life.ended == nullptr && IsProgramsToDestroy(life) && !IsTorchNpus(life)) leaks.push_back(life);
    }
    std::ranges::sort(leaks, {}, [](const Life& life) { return life.made->index; });
    for (const Life& leak : leaks) {
      Report(Kind::kLeak, *leak.made, nullptr, [&] {
        return Description{Format("the {} from {} is never destroyed", leak.noun, leak.made->call)};
      });
    }
  }

  // What a parent has made is the parent's to destroy.
  void ForgetParent() {
    for (auto& [handle, life] : lives_) life.noun = nullptr;
  }

 private:
  struct Life {
    const char* noun;
    const CallSite* made;
    const CallSite* ended;
  };

  // Other descriptors belong to an executor.
  static bool IsProgramsToDestroy(const Life& life) {
    return life.noun != nullptr &&
           (life.made->call.starts_with("aclCreate") || std::string_view(life.noun) == "executor");
  }

  // The wheel leaks the arguments of a call that is refused, which its user cannot help.
  static bool IsTorchNpus(const Life& life) {
    const std::vector<void*>& frames = life.made->return_addresses;
    return IsUnderTorchNpu() && !frames.empty() && ModuleOf(frames[0]).ends_with("/libtorch_npu.so");
  }

  // torch_npu makes and destroys several descriptors for each operator, none of which its user ever sees.
  void OnHandleMade(const void* handle, const char* noun) override {
    const CallSite& site = noun != nullptr ? QuickCurrentCall() : CurrentCall();
    const Lock lock;
    lives_[handle] = {noun, &site, nullptr};
  }

  void OnHandleDestroyed(const void* handle) override {
    const Lock lock;
    if (const auto found = lives_.find(handle); found != lives_.end())
      found->second.ended = &QuickCurrentCall();
  }

  void OnIgnoredWrite(const void* tensor) override {
    Report(Kind::kIgnoredWrite, *CallSite::Here("aclTensor::SetData"), nullptr, [&] {
      return Description{"this write is ignored, because the tensor is not on the host", HistoryOf(tensor)};
    });
  }

  // Handles come from pools that use their addresses again, so this does not grow with time.
  std::unordered_map<const void*, Life> lives_;
};

}  // namespace

void CheckHandles() {
  Subscribe<Handles, CallObserver>();
  OnFork(nullptr, nullptr, [] { Immortal<Handles>().ForgetParent(); });
}

std::vector<Note> HistoryOfHandle(const void* handle) { return Immortal<Handles>().HistoryOf(handle); }

void ReportLeaks() { Immortal<Handles>().ReportLeaks(); }

}  // namespace foothill::check
