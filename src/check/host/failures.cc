// Reports calls and queued work that fail, since programs often ignore a status.
#include "check/host/failures.h"

#include "check/checkers.h"
#include "check/host/handles.h"
#include "check/state/allocations.h"

namespace foothill::check {
namespace {

// Correct programs make these calls, and expect them to fail.
bool IsRoutine(const CallSite& site, const Error& error) {
  switch (error.code()) {
    case ACL_ERROR_REPEAT_INITIALIZE:
    case ACL_ERROR_RT_WAIT_TIMEOUT:
      return true;
    case ACL_ERROR_RT_CONTEXT_NULL:
      return site.call == "aclrtGetDevice" || site.call == "aclrtGetCurrentContext";
    default:
      return site.call.starts_with("aclrtFree") && std::string_view(error.what()).ends_with(" is null");
  }
}

class Failures final : public CallObserver {
  static inline thread_local int expectations = 0;

  void OnRefusalsExpected(bool begins) override { expectations += begins ? 1 : -1; }

  void OnFailure(const CallSite& site, const Error& error) override {
    const Blame& blame = error.blame();
    if (blame.mistake == Mistake::kPublished || IsRoutine(site, error)) return;
    const bool is_in_capture =
        error.code() == ACL_ERROR_RT_STREAM_CAPTURED || error.code() == ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT;
    const Kind kind = error.code() == ACL_ERROR_RT_CONTEXT_NULL ? Kind::kNoDevice
                      : is_in_capture                           ? Kind::kSyncInCapture
                                                                : KindOf(blame, Kind::kFailedCall);
    if (expectations > 0 && (kind == Kind::kFailedCall || kind == Kind::kDType)) return;
    Report(kind, site, nullptr, [&] {
      Description description = {
          Format("{}: {}", site.call, error.what()),
          WithAllocation(reinterpret_cast<uintptr_t>(blame.subject), HistoryOfHandle(blame.subject))};
      if (kind == Kind::kSyncInCapture && !description.notes.empty())
        description.notes[0].text = "the capture began here";
      return description;
    });
  }
};

}  // namespace

Kind KindOf(const Blame& blame, Kind otherwise) {
  switch (blame.mistake) {
    case Mistake::kBadAccess: {
      const std::optional<Allocation> allocation = FindAllocation(blame.subject);
      return allocation && allocation->freed != nullptr ? Kind::kUseAfterFree : Kind::kOutOfBounds;
    }
    case Mistake::kBadFree:
      return Kind::kBadFree;
    case Mistake::kSmallWorkspace:
      return Kind::kSmallWorkspace;
    case Mistake::kSpentExecutor:
      return Kind::kExecutorReuse;
    case Mistake::kDeadHandle:
      return Kind::kDeadHandle;
    case Mistake::kDType:
      return Kind::kDType;
    case Mistake::kLocalOverflow:
      return Kind::kLocalOverflow;
    case Mistake::kCubeOverflow:
      return Kind::kCubeOverflow;
    case Mistake::kMisaligned:
      return Kind::kMisaligned;
    case Mistake::kQueue:
      return Kind::kQueueMisuse;
    case Mistake::kFlag:
      return Kind::kUnmatchedFlag;
    case Mistake::kDeadlock:
      return Kind::kDeadlock;
    case Mistake::kOther:
    case Mistake::kBadIndex:
    case Mistake::kPublished:
      break;
  }
  return otherwise;
}

void CheckFailures() { Subscribe<Failures, CallObserver>(); }

}  // namespace foothill::check
