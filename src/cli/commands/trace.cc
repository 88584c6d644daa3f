// foothill trace. The program appends the events; this begins and ends the file, and sums them up.
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "base/util/error.h"
#include "cli/commands/commands.h"
#include "cli/commands/observed_program.h"

namespace foothill::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOpening =
    "[\n"
    R"({"ph":"M","name":"foothill_trace","pid":0,"tid":0,"args":{"version":1,"times":"the CPU's, not an NPU's"}},)"
    "\n";
// Every event before it ends in a comma.
constexpr const char* kClosing = R"({"ph":"M","name":"foothill_trace_end","pid":0,"tid":0,"args":{}})"
                                 "\n]\n";

struct Row {
  std::string name;
  std::string ran_on;  // empty unless it ran a kernel of the program's own
  int64_t runs = 0;
  double microseconds = 0;
  int64_t blocks = 0;
  int64_t peak_local_bytes = 0;
  int64_t bytes_in = 0;
  int64_t bytes_out = 0;
};

struct Totals {
  std::vector<Row> rows;     // the slowest first
  uintmax_t whole_size = 0;  // of the lines that are complete
};

Totals SumUp(const fs::path& path) {
  Totals totals;
  std::map<std::pair<std::string, std::string>, Row> by_name;
  std::ifstream file(path, std::ios::binary);
  for (std::string line; std::getline(file, line) && !file.eof(); totals.whole_size += line.size() + 1) {
    if (!line.starts_with(R"({"ph":"E")")) continue;
    const auto event =
        nlohmann::json::parse(line.begin(), line.end() - 1, nullptr, /*allow_exceptions=*/false);
    if (!event.contains("args")) continue;
    const nlohmann::json& facts = event["args"];
    const std::pair<std::string, std::string> key = {event.at("name"), facts.value("ran_on", "")};
    Row& row = by_name[key];
    std::tie(row.name, row.ran_on) = key;
    ++row.runs;
    row.microseconds += facts.value("cpu_us", 0.0);
    row.blocks += facts.value("blocks", int64_t{0});
    row.peak_local_bytes = std::max(row.peak_local_bytes, facts.value("peak_ub_bytes", int64_t{0}));
    row.bytes_in += facts.value("bytes_in", int64_t{0});
    row.bytes_out += facts.value("bytes_out", int64_t{0});
  }
  for (const auto& [name, row] : by_name) totals.rows.push_back(row);
  std::ranges::stable_sort(totals.rows, std::greater(), &Row::microseconds);
  return totals;
}

void PrintTables(const std::vector<Row>& rows) {
  int width = 8;
  double total = 1e-9;
  for (const Row& row : rows) {
    width = std::max(width, static_cast<int>(row.name.size()));
    total += row.microseconds;
  }
  const auto print = [&](const std::string& name, const auto&... cells) {
    std::cerr << std::left << std::setw(width) << name << std::right << std::fixed << std::setprecision(1);
    ((std::cerr << std::setw(13) << cells), ...) << '\n';
  };
  print("work", "runs", "total us", "mean us", "percent", "ran on");
  for (const Row& row : rows)
    print(row.name, row.runs, row.microseconds, row.microseconds / static_cast<double>(row.runs),
          100 * row.microseconds / total, row.ran_on.empty() ? "-" : row.ran_on);
  if (std::ranges::none_of(rows, [](const Row& row) { return row.blocks > 0; })) return;
  std::cerr << '\n';
  print("kernel", "blocks", "peak UB", "copied in", "copied out");
  for (const Row& row : rows) {
    if (row.blocks > 0)
      print(row.name, row.blocks, SizeText(row.peak_local_bytes), SizeText(row.bytes_in),
            SizeText(row.bytes_out));
  }
}

}  // namespace

int TraceProgram(const std::string& output, const std::vector<std::string>& command) {
  const fs::path path = fs::absolute(output);
  CheckRunnable(command[0]);
  if ((fs::exists(path) && !fs::is_regular_file(path)) || !(std::ofstream(path) << kOpening << std::flush))
    Fail(ACL_ERROR_INVALID_PARAM, "cannot write {} as a regular file", output);
  setenv("FOOTHILL_TRACE_FILE", path.c_str(), 1);
  const int status = RunObserved(command);
  const Totals totals = SumUp(path);
  fs::resize_file(path, totals.whole_size);
  if (!(std::ofstream(path, std::ios::app) << kClosing << std::flush))
    Fail(ACL_ERROR_FAILURE, "cannot finish {}; is the disk full?", output);
  if (totals.whole_size == std::string_view(kOpening).size()) {
    WarnOfNoUse("trace", command[0]);
  } else {
    std::cerr << "foothill trace: wrote " << output
              << ", which Perfetto opens. Times are this CPU's, and say nothing about an NPU.\n\n";
    PrintTables(totals.rows);
  }
  return status;
}

}  // namespace foothill::cli
