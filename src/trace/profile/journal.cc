// A line is [version, process], for a process that has started; or that and a kernel's name, for a launch
// like the last of that kernel and process; or that and a record and its tracks. Structs are arrays of their
// fields.
#include "trace/profile/journal.h"

#include <algorithm>
#include <fstream>

#include "base/system/append_file.h"
#include "base/system/json.h"

namespace foothill::profile {

using Json = nlohmann::json;

#define FOOTHILL_JOURNAL_FIELDS(Type, ...)                                         \
  static void to_json(Json& json, const Type& value) {                             \
    const auto& [__VA_ARGS__] = value;                                             \
    json = Json::array({__VA_ARGS__});                                             \
  }                                                                                \
  static void from_json(const Json& json, Type& value) {                           \
    auto& [__VA_ARGS__] = value;                                                   \
    size_t index = 0;                                                              \
    [&](auto&... fields) { (json.at(index++).get_to(fields), ...); }(__VA_ARGS__); \
  }
FOOTHILL_JOURNAL_FIELDS(ByAdvice<int64_t>, values)
FOOTHILL_JOURNAL_FIELDS(Counts, a, b, c, d, e, f, g, h, i, j, k, l, m)
FOOTHILL_JOURNAL_FIELDS(LineKey, a, b, c, d, e)
FOOTHILL_JOURNAL_FIELDS(LineTotals, a, b, c)
FOOTHILL_JOURNAL_FIELDS(Estimate, a, b, c, d, e, f, g, h, i, j)
FOOTHILL_JOURNAL_FIELDS(CoreLoad, a, b, c, d, e)
FOOTHILL_JOURNAL_FIELDS(Balance, a, b, c, d, e)
FOOTHILL_JOURNAL_FIELDS(Track, a, b, c)
FOOTHILL_JOURNAL_FIELDS(LaunchRecord, a, b, c, d, e, f, g, h, i, j, k, l)
#undef FOOTHILL_JOURNAL_FIELDS

namespace {

constexpr int kJournalVersion = 1;

void AppendLine(int file, const Json& line) { Append(file, JsonText(line) + '\n'); }

void AddLaunch(KernelProfile& kernel, const LaunchRecord& record) {
  ++kernel.launches;
  kernel.bytes_in += record.bytes_in;
  kernel.bytes_out += record.bytes_out;
  std::ranges::transform(kernel.peak_bytes, record.peak_bytes, kernel.peak_bytes.begin(), std::ranges::max);
  for (const auto& [line, totals] : record.lines) kernel.lines[line].Add(totals);
  kernel.estimate.Add(record.estimate);
}

}  // namespace

JournalWriter::JournalWriter(const std::string& path)
    : file_(OpenForAppending(path, "FOOTHILL_PROFILE_JOURNAL")) {
  AppendLine(file_, {kJournalVersion, getpid()});
}

JournalWriter::~JournalWriter() { close(file_); }

void JournalWriter::Write(const LaunchRecord& record, FunctionRef<std::vector<Track>()> make_tracks) {
  Written& written = kernels_[record.kernel];
  const int process = getpid();
  if (written.process == process && written.last == record)
    return AppendLine(file_, {kJournalVersion, process, record.kernel});
  const bool is_longest = record.Weight() > written.most_weight;
  AppendLine(file_, {kJournalVersion, process, record.kernel, record,
                     is_longest ? make_tracks() : std::vector<Track>()});
  written = {process, record, std::max(written.most_weight, record.Weight())};
}

Profile ReadJournal(const std::string& path) try {
  Profile profile;
  std::map<std::pair<int, std::string>, LaunchRecord> latest;
  std::map<std::pair<std::string, std::string>, KernelProfile> kernels;
  std::ifstream file(path, std::ios::binary);
  for (std::string text; std::getline(file, text);) {
    const Json line = Json::parse(text);
    if (line.at(0) != kJournalVersion)
      Fail(ACL_ERROR_PARSE_FILE,
           "the program uses another version of Foothill's libraries than this command");
    profile.has_process = true;
    if (line.size() == 2) continue;
    LaunchRecord& record = latest[{line.at(1), line.at(2)}];
    if (line.size() > 3) record = line.at(3).get<LaunchRecord>();
    KernelProfile& kernel = kernels[{record.kernel, record.chip}];
    if (line.size() > 3 && (kernel.launches == 0 || record.Weight() > kernel.longest.Weight())) {
      kernel.longest = record;
      line.at(4).get_to(kernel.tracks);
    }
    AddLaunch(kernel, record);
  }
  for (auto& [name, kernel] : kernels) profile.kernels.push_back(std::move(kernel));
  std::ranges::stable_sort(profile.kernels, std::greater(),
                           [](const KernelProfile& each) { return each.estimate.total; });
  return profile;
} catch (const Json::exception&) {
  Fail(ACL_ERROR_PARSE_FILE, "the profile's journal, {}, is damaged; is its disk full?", path);
}

}  // namespace foothill::profile
