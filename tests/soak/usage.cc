#include "soak/usage.h"

#include <malloc.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <thread>

#include "soak/floats.h"
#include "soak/rounds.h"

namespace soak {
namespace {

constexpr size_t kAllowedGrowth = size_t{8} << 20;
// A few in ten thousand fail. If those that succeed stayed too, there would be thousands.
constexpr ptrdiff_t kMostFailedMeetings = 200;

ptrdiff_t EntryCount(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

// A meeting of ranks that has failed keeps its thread and its socket for two minutes, to tell latecomers.
ptrdiff_t FailedMeetingCount() {
  ptrdiff_t count = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(task.path() / "comm") >> name;
    if (name == "foothill-meet") ++count;
  }
  return count;
}

}  // namespace

Usage Usage::Now() {
  Usage usage;
  for (int device = 0; device < kDevices; ++device) {
    size_t available = 0;
    size_t total = 0;
    Check(aclrtSetDevice(device));
    Check(aclrtSynchronizeDevice());
    Check(aclrtGetMemInfo(ACL_HBM_MEM, &available, &total));
    usage.device_bytes += total - available;
  }
  // Freed blocks stay allocated for a while, so small ones must take the place of the last.
  for (int block = 0; block < 300; ++block) Floats(1, 0);
  // The threads of streams and communicators end after their handles.
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  usage.heap_bytes = mallinfo2().uordblks + mallinfo2().hblkhd;
  ptrdiff_t meetings = 0;
  do {
    meetings = FailedMeetingCount();
    usage.files = EntryCount("/proc/self/fd") - meetings;
    usage.threads = EntryCount("/proc/self/task") - meetings;
  } while (meetings != FailedMeetingCount());
  if (meetings > kMostFailedMeetings) Die(std::to_string(meetings) + " meetings of ranks have not ended");
  return usage;
}

void Usage::CheckAgainst(const Usage& warm) const {
  if (device_bytes > 0) Die(std::to_string(device_bytes) + " bytes of device memory have leaked");
  if (files > warm.files) Die(std::to_string(files - warm.files) + " file descriptors have leaked");
  if (threads > warm.threads) Die(std::to_string(threads - warm.threads) + " threads have leaked");
  if (heap_bytes > warm.heap_bytes + kAllowedGrowth) Die("the heap has grown");
}

}  // namespace soak
