#include "runtime/streams/fault_log.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
#include <string_view>
#include <utility>

#include "base/client.h"
#include "base/settings.h"
#include "base/system/process.h"

namespace foothill {
namespace {

// Hashes of the faults so far. A loop whose faults all differ must not flood the terminal.
struct Printed {
  ForkSafeMutex mutex;
  std::array<size_t, 100> hashes{};
  size_t count = 0;
};

thread_local aclError code_of_failed_sync = ACL_SUCCESS;

}  // namespace

void LogFault(const char* work, const Error& fault) noexcept try {
  if (GetSettings().checking != Checking::kOff) return;
  const bool is_of_kernel =
      fault.code() == ACL_ERROR_RT_VECTOR_CORE_EXCEPTION && fault.blame().mistake != Mistake::kBadIndex;
  const bool is_of_collective = fault.code() == ACL_ERROR_RT_FFTS_PLUS_TIMEOUT;
  if (!is_of_kernel && !is_of_collective && !IsUnderTorchNpu()) return;
  const std::string line = Format("foothill: {} failed: {} (error {})\n", work, fault.what(), fault.code());
  const size_t hash = std::hash<std::string>()(line);
  auto& printed = Immortal<Printed>();
  {
    const std::lock_guard lock(printed.mutex);
    if (printed.count == printed.hashes.size() || std::ranges::count(printed.hashes, hash) > 0) return;
    printed.hashes[printed.count++] = hash;
  }
  std::fputs(line.c_str(), stderr);
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the sync still returns the fault
}

void NoteFailedSync(aclError code) {
  if (IsUnderTorchNpu()) code_of_failed_sync = code;
}

void RepeatFailedSync() {
  const aclError code = std::exchange(code_of_failed_sync, ACL_SUCCESS);
  if (code != ACL_SUCCESS && HasErrorText())
    Fail({Mistake::kPublished}, code, "nothing is copied, because of {}", TakeErrorText());
}

}  // namespace foothill
