// libascendcl: the scalar unit's access to single elements, and its cache.
#include <type_traits>

#include "ascendc/core.h"
#include "base/settings.h"

namespace foothill::abi {

using namespace ascendc;

namespace {

template <class Where>
void PublishElement(Core& core, Where element, size_t size, ElementUse use) {
  core.PublishOperation(Pipe::kScalar, [=](Operation& operation) {
    operation.is_reference = use == ElementUse::kReference;
    if (use == ElementUse::kWrite) {
      operation.Writes(element).Add(element.data, size).role = "the element";
    } else if constexpr (std::is_same_v<Where, Local>) {
      operation.Reads("the element", element, true).Add(element.data, size);
    } else {
      operation.Reads("the element", element).Add(element.data, size);
    }
  });
}

[[gnu::cold, gnu::noinline]] void CheckAndPublish(Core& core, Global element, size_t size, ElementUse use) {
  // Kernels that were compiled with earlier headers clean the cache so, and do not tell how much of it.
  if (size == 0) return CleanCache(element, true);
  core.CheckGlobal("the element", element, size, use == ElementUse::kWrite);
  PublishElement(core, element, size, use);
}

}  // namespace

bool ChecksEveryElement() noexcept {
  if (!MayBeObserved()) return false;
  const Core* core = Core::Current();
  return core != nullptr ? core->is_checked() : GetSettings().checking != Checking::kOff;
}

void CheckLocalElement(const char* name, Local element, size_t size, ElementUse use) {
  Core& core = Core::Executing(name);
  core.CheckIn(core.MemoryOf("the element", element), "the element", element, size, use != ElementUse::kRead,
               1);
  PublishElement(core, element, size, use);
}

// A reference counts as a read, since blocks poll with it.
void CheckGlobalElement(const char* name, Global element, size_t size, ElementUse use) {
  Core& core = Core::Executing(name);
  if (use == ElementUse::kWrite) core.CompleteCopies();
  if (core.is_checked()) return CheckAndPublish(core, element, size, use);
  core.CheckGlobal("the element", element, size, use == ElementUse::kWrite);
}

// It counts as a read, so that a block that polls through a raw pointer gives way.
void CleanCache(Global place, bool is_entire) {
  Core& core = Core::Executing("DataCacheCleanAndInvalid");
  core.CheckGlobal("the tensor", place, 0, false);
  core.Publish(&BlockObserver::OnCacheClean, place.data, is_entire);
}

// Host code may call a kernel's function directly, if it uses no instruction.
void HintCache(Global place, bool bypasses) {
  if (Core* core = Core::Current()) core->Publish(&BlockObserver::OnCacheHint, place.base, bypasses);
}

void ExposeLocal(Local place) { Core::Executing("GetPhyAddr").Publish(&BlockObserver::OnExposed, place); }

}  // namespace foothill::abi
