// Shows the checker single tensors. torch_npu's caching allocator tells the vendor's memory tools of each
// block that it hands out and takes back, through the mstx functions below.
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/debug/subscribe.h"
#include "base/settings.h"
#include "base/system/process.h"
#include "base/util/error.h"
#include "clients/torch_npu/libraries.h"
#include "runtime/observer.h"
#include "runtime/streams/capture.h"

namespace foothill {
namespace {

struct MstxRange {
  uint32_t device;
  const void* start;
  uint64_t size;
};

struct MstxRegions {
  const void* heap;
  int type;
  size_t count;
  const MstxRange* ranges;
};

struct MstxReference {
  int type;
  const void* start;
};

struct MstxReferences {
  size_t count;
  const MstxReference* references;
};

constexpr char kTensorDomain[] = "ptaCaching";

// The allocator reports only if LD_PRELOAD names the tools' hook library. It looks once, at its first block,
// and never loads that library. So the name stands there from aclInit until the first report, and other
// programs do not inherit it.
class PreloadRequest final : public CallObserver {
 public:
  void Withdraw() {
    if (!is_made_.exchange(false)) return;
    before_ ? setenv("LD_PRELOAD", before_->c_str(), 1) : unsetenv("LD_PRELOAD");
  }

 private:
  void OnCallBegin(const char* function) override {
    if (std::string_view(function) != "aclInit" || is_made_.exchange(true)) return;
    if (const char* value = std::getenv("LD_PRELOAD")) before_ = value;
    const std::filesystem::path hook =
        std::filesystem::path(PathOfLoaded("libge_runner.so")).replace_filename("libascend_kernel_hook.so");
    setenv("LD_PRELOAD", Format("{}:{}", hook.string(), before_.value_or("")).c_str(), 1);
  }

  std::atomic<bool> is_made_ = false;
  std::optional<std::string> before_;
};

[[gnu::constructor]] void AskForTensors() {
  if (!PathOfLoaded("libtorch_npu.so").empty() && AreObserversAskedFor())
    Subscribe<PreloadRequest, CallObserver>();
}

bool IsWanted(const void* domain) {
  return domain == kTensorDomain && MayBeObserved() && GetSettings().checking != Checking::kOff;
}

// A graph's tensors come from a pool of its own, and its replays go on using those that Python has dropped.
void PublishTaken(ByteRange bytes) {
  Publish(IsAnyStreamCapturing() ? &RuntimeObserver::OnUncheckedPoolTake : &RuntimeObserver::OnPoolTake,
          bytes);
  Publish(&RuntimeObserver::OnUndefined, bytes);
}

}  // namespace

extern "C" {

const void* mstxDomainCreateA(const char* name) {
  Immortal<PreloadRequest>().Withdraw();
  return name != nullptr && std::string_view(name) == kTensorDomain ? kTensorDomain : "";
}

void mstxMemRegionsRegister(const void* domain, const MstxRegions* regions) {
  if (!IsWanted(domain)) return;
  ApiCall("the caching allocator", [&] {
    for (const MstxRange& range : std::span(regions->ranges, regions->count))
      PublishTaken(ByteRange::Of(range.start, range.size));
  });
}

void mstxMemRegionsUnregister(const void* domain, const MstxReferences* regions) {
  if (!IsWanted(domain)) return;
  for (const MstxReference& reference : std::span(regions->references, regions->count))
    Publish(&RuntimeObserver::OnPoolReturn, reference.start);
}

}  // extern "C"

}  // namespace foothill
