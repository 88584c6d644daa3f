// Finds host addresses where a device's are needed, and the reverse. Pinned memory is good for both.
#include "check/checkers.h"
#include "check/state/allocations.h"
#include "check/state/current_call.h"

namespace foothill::check {
namespace {

class AddressKinds final : public RuntimeObserver {
  void OnLaunch(const Work& work) override {
    if ((work.kind != Work::Kind::kOperator && work.kind != Work::Kind::kCollective) ||
        !work.borrowed.empty())
      return;
    for (const auto& step : work.steps) {
      for (const Touch& touch : step.touches) {
        if (!touch.is_internal && IsPageable(touch.base))
          ReportHostPointer(*work.site, touch.name, touch.base);
      }
    }
  }

  void OnKernelArguments(const char* kernel, std::span<const void* const> pointers) override {
    if (!Borrowing::OfThisThread().empty()) return;
    for (size_t index = 0; index < pointers.size(); ++index) {
      if (pointers[index] != nullptr && IsPageable(pointers[index]))
        ReportHostPointer(*CallSite::Here(kernel), Format("pointer argument {}", index + 1), pointers[index]);
    }
  }

  void OnCopyKind(const char* function, const void* dst, const void* src, aclrtMemcpyKind kind) override {
    if (kind > ACL_MEMCPY_DEVICE_TO_DEVICE) return;  // the later kinds leave it to the addresses
    CheckSide(function, kind, "src", src,
              kind == ACL_MEMCPY_DEVICE_TO_HOST || kind == ACL_MEMCPY_DEVICE_TO_DEVICE);
    CheckSide(function, kind, "dst", dst,
              kind == ACL_MEMCPY_HOST_TO_DEVICE || kind == ACL_MEMCPY_DEVICE_TO_DEVICE);
  }

  static void ReportHostPointer(const CallSite& site, const std::string& name, const void* pointer) {
    Report(Kind::kHostPointer, site, nullptr, [&] {
      return Description{
          Format("{}: {} is at {}, in host memory that a device cannot reach", site.call, name, pointer)};
    });
  }

  static void CheckSide(const char* function, aclrtMemcpyKind kind, const char* name, const void* address,
                        bool is_said_to_be_device) {
    if (address == nullptr || IsPageable(address) != is_said_to_be_device) return;
    if (const std::optional<Allocation> allocation = FindAllocation(address);
        allocation && allocation->is_host_visible)
      return;
    Report(Kind::kCopyKind, CurrentCall(), nullptr, [&] {
      constexpr const char* kNames[] = {"HOST_TO_HOST", "HOST_TO_DEVICE", "DEVICE_TO_HOST",
                                        "DEVICE_TO_DEVICE"};
      return Description{Format("{}: the kind is ACL_MEMCPY_{}, but {} is {} memory", function, kNames[kind],
                                name, is_said_to_be_device ? "host" : "device"),
                         WithAllocation(reinterpret_cast<uintptr_t>(address))};
    });
  }
};

}  // namespace

void CheckAddressKinds() { Subscribe<AddressKinds, RuntimeObserver>(); }

}  // namespace foothill::check
