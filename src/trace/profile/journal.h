// The file through which the processes of a profiled program pass their launches to `foothill profile`. Each
// launch is a line of JSON, which is there as soon as the launch has ended.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/util/function_ref.h"
#include "trace/profile/record.h"

namespace foothill::profile {

// Use it from one thread at a time.
class JournalWriter {
 public:
  // The file must exist.
  explicit JournalWriter(const std::string& path);
  ~JournalWriter();
  JournalWriter(const JournalWriter&) = delete;
  JournalWriter& operator=(const JournalWriter&) = delete;

  // The timeline is made only for a launch that is its kernel's longest so far.
  void Write(const LaunchRecord& record, FunctionRef<std::vector<Track>()> make_tracks);

 private:
  struct Written {
    int process = 0;
    LaunchRecord last;
    int64_t most_weight = -1;
  };

  int file_;
  std::map<std::string, Written> kernels_;
};

// All launches of one kernel.
struct KernelProfile {
  int64_t launches = 0;
  int64_t bytes_in = 0;
  int64_t bytes_out = 0;
  std::array<int64_t, ascendc::kMemoryCount> peak_bytes{};
  std::map<LineKey, LineTotals> lines;
  Estimate estimate;
  LaunchRecord longest;
  std::vector<Track> tracks;  // of that one
};

struct Profile {
  bool has_process = false;
  std::vector<KernelProfile> kernels;  // the one with the most time first
};

// Throws if it is damaged.
Profile ReadJournal(const std::string& path);

}  // namespace foothill::profile
