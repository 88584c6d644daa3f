// The pipes' timelines in the JSON format of Chrome's tracing: a process for each core, and a thread for each
// pipe.
#include "base/util/text.h"
#include "cli/profile/report.h"

namespace foothill::cli {

std::string PerfettoTrace(const profile::Profile& profile) {
  std::vector<std::string> events;
  const auto name = [&](const char* of_what, int process, size_t thread, const std::string& text) {
    events.push_back(JsonText<Report>(
        {{"ph", "M"}, {"name", of_what}, {"pid", process}, {"tid", thread}, {"args", {{"name", text}}}}));
  };
  int process = 0;
  // Kernels follow each other, so that a viewer shows them apart.
  double start = 0;
  for (const profile::KernelProfile& kernel : profile.kernels) {
    const profile::LaunchRecord& launch = kernel.longest;
    std::map<std::string, size_t> threads;
    std::vector<std::string> heads;  // of the events of each line
    for (const auto& [line, totals] : launch.lines) {
      const size_t thread =
          line.pipe.empty() ? 0 : threads.try_emplace(line.pipe, threads.size() + 1).first->second;
      heads.push_back(Format(R"("ph":"X","name":{},"args":{},"tid":{})", JsonText(Report(line.instruction)),
                             JsonText(Report{{"line", PlaceText(line.file, line.line)}}), thread));
    }
    for (const profile::Track& track : kernel.tracks) {
      name("process_name", ++process, 0,
           Format("{}, {} (estimate{})", launch.kernel, track.core,
                  track.is_cut ? ", first instructions only" : ""));
      for (const auto& [pipe, thread] : threads) name("thread_name", process, thread, pipe);
      for (const auto& [line, begin, end] : track.spans) {
        const double from = Microseconds(start + static_cast<double>(begin), launch);
        const double to = Microseconds(start + static_cast<double>(end), launch);
        events.push_back(Format(R"({{},"pid":{},"ts":{},"dur":{}})", heads.at(line), process, from,
                                std::round(1000 * (to - from)) / 1000));
      }
    }
    start += static_cast<double>(launch.estimate.total);
  }
  const Report about = {
      {"format", "foothill profile trace"}, {"version", kReportVersion}, {"note", kEstimateNote}};
  return Format("{\"displayTimeUnit\":\"ns\",\"otherData\":{},\"traceEvents\":[\n{}\n]}\n", JsonText(about),
                Join(events, ",\n"));
}

}  // namespace foothill::cli
