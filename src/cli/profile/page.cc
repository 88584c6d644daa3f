// Fills page.html with its style, its script and its data. The script shows all data as text.
#include <filesystem>
#include <fstream>
#include <set>

#include "base/util/text.h"
#include "cli/profile/page_text.h"
#include "cli/profile/report.h"

namespace foothill::cli {
namespace {

constexpr int kContextLines = 4;
constexpr size_t kLongestShownLine = 400;

// The lines around the wanted ones, by their numbers. A file that is gone has none.
Report SourceLines(const std::string& path, const std::set<int>& wanted) {
  Report lines = Report::object();
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable)) return lines;
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (int number = 1; std::getline(file, text); ++number) {
    const auto next = wanted.lower_bound(number - kContextLines);
    if (next == wanted.end()) break;
    if (*next <= number + kContextLines) lines[ToText(number)] = text.substr(0, kLongestShownLine);
  }
  return lines;
}

Report TimelineJson(const profile::KernelProfile& kernel) {
  Report lines = Report::array();
  for (const auto& [line, totals] : kernel.longest.lines)
    lines.push_back(
        {{"file", line.file}, {"line", line.line}, {"instruction", line.instruction}, {"pipe", line.pipe}});
  Report tracks = Report::array();
  for (const profile::Track& track : kernel.tracks)
    tracks.push_back({{"core", track.core}, {"is_cut", track.is_cut}, {"spans", track.spans}});
  return {{"megahertz", kernel.longest.megahertz}, {"lines", lines}, {"tracks", tracks}};
}

}  // namespace

std::string HtmlPage(const Report& report, const profile::Profile& profile) {
  std::map<std::string, std::set<int>> wanted;
  Report timelines = Report::array();
  for (const profile::KernelProfile& kernel : profile.kernels) {
    timelines.push_back(TimelineJson(kernel));
    for (const auto& [line, totals] : kernel.lines) {
      if (line.line > 0) wanted[line.file].insert(line.line);
    }
  }
  Report sources = Report::object();
  for (const auto& [file, lines] : wanted) sources[file] = SourceLines(file, lines);
  // Without its "<", no text can end the element that it is in.
  const std::string data = ReplaceAll(
      JsonText(Report{{"report", report}, {"timelines", timelines}, {"sources", sources}}), "<", "\\u003c");
  return FillPattern(foothill_page_html, {foothill_page_css, data, foothill_page_js});
}

}  // namespace foothill::cli
