#include "trace/profile/costs/costs.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "base/system/files.h"
#include "base/util/error.h"

namespace foothill::profile {
namespace {

constexpr uint64_t kLargestCostFile = kMiB;
constexpr double kSmallestFigure = 1e-3;
constexpr double kLargestFigure = 1e6;
constexpr int64_t kFractalSide = 16;
constexpr const char* kRowsToFractals = "GM>L1:Nd2Nz";

// The others divide something.
bool MayBeZero(std::string_view figure) {
  return figure.ends_with("start") || figure.ends_with("_us") || figure.ends_with("flag") ||
         figure == "issue" || figure == "vector_latency" || figure == "vector_least";
}

bool Matches(std::string_view pattern, std::string_view name) {
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
}

std::string PathName(size_t from, size_t to) {
  return Format("{}>{}", kStorageNames[from], kStorageNames[to]);
}

// Instructions are too many to list, so any name will do for those.
bool NamesAnything(std::string_view figure, std::string_view pattern) {
  if (figure.starts_with("repeat")) return true;
  if (figure != "start" && figure != "rate" && figure != "width")
    return std::ranges::any_of(kChips, [&](const Chip& chip) { return Matches(pattern, chip.name); });
  for (size_t pair = 0; pair < kStorageNames.size() * kStorageNames.size(); ++pair) {
    if (Matches(pattern, PathName(pair / kStorageNames.size(), pair % kStorageNames.size()))) return true;
  }
  return Matches(pattern, kRowsToFractals);
}

// Each figure must be among the `known`, unless that is empty.
std::vector<CostRow> ParseCosts(const std::string& text, const std::string& name,
                                const std::vector<CostRow>& known) {
  std::vector<CostRow> rows;
  int number = 0;
  for (const std::string& line : Split(ReplaceAll(text, "\xEF\xBB\xBF", ""), '\n')) {
    ++number;
    const std::vector<std::string> cells = Split(std::string(Trim(line)), '\t');
    if (cells.empty() || cells[0].starts_with('#') || cells[0] == "figure") continue;
    if (cells.size() < 3)
      Fail(ACL_ERROR_PARSE_FILE, "{}:{}: a row needs a figure, what it is of, and a value, with tabs between",
           name, number);
    CostRow row = {cells[0], Split(cells[1], ' '), {0, cells.size() > 3 && cells[3] == "guess"}};
    if (!known.empty() && std::ranges::count(known, row.figure, &CostRow::figure) == 0)
      Fail(ACL_ERROR_PARSE_FILE, "{}:{}: there is no figure \"{}\"", name, number, row.figure);
    for (const std::string& pattern : row.of) {
      if (!NamesAnything(row.figure, pattern))
        Fail(ACL_ERROR_PARSE_FILE,
             "{}:{}: {} cannot be of \"{}\"; write a chip as Ascend910B3, and a path as GM>UB", name, number,
             row.figure, pattern);
    }
    const char* const end = cells[2].data() + cells[2].size();
    const double least = MayBeZero(row.figure) ? 0 : row.figure == "width" ? 1 : kSmallestFigure;
    double& value = row.value.value;
    if (std::from_chars(cells[2].data(), end, value) != std::from_chars_result{end, {}} ||
        !(value >= least && value <= kLargestFigure))
      Fail(ACL_ERROR_PARSE_FILE, "{}:{}: {} is \"{}\", but must be a number from {} to a million", name,
           number, row.figure, cells[2], least);
    rows.push_back(row);
  }
  return rows;
}

// FNV-1a, which is the same in every build.
std::string DigestOf(const std::vector<CostRow>& rows) {
  uint32_t hash = 2166136261;
  for (const CostRow& row : rows) {
    for (const char letter : Format("{} {} {};", row.figure, Join(row.of), row.value.value))
      hash = (hash ^ static_cast<uint8_t>(letter)) * 16777619;
  }
  return ToText(hash);
}

}  // namespace

Costs::Costs(const Chip& of_chip, const std::string& extra_file)
    : chip(of_chip), rows_(ParseCosts(TextOfCosts(), "costs.tsv", {})) {
  if (!extra_file.empty())
    std::ranges::move(ParseCosts(ReadFile(extra_file, kLargestCostFile), extra_file, rows_),
                      std::back_inserter(rows_));
  digest = DigestOf(rows_);
  const auto value = [&](std::string_view figure) {
    const Figure* found = Find(figure, chip.name);
    return found != nullptr ? found->value : 0;
  };
  megahertz = value("megahertz");
  const double cycles_per_second = 1e6 * std::max(megahertz, 1.0);
  memory_rate = 1e12 * value("memory_tb_per_s") / cycles_per_second;
  l2_rate = 1e12 * value("l2_tb_per_s") / cycles_per_second;
  memory_efficiency = value("memory_efficiency");
  memory_knee = std::max(value("memory_knee"), 1.0);
  misaligned_rate = value("misaligned_rate");
  vector_launch = value("vector_launch_us") * megahertz;
  cube_launch = value("cube_launch_us") * megahertz;
  flag = value("flag");
  core_flag = value("core_flag");
  issue = value("issue");
  scalar_access = *Find("scalar_access", chip.name);
  vector_start = value("vector_start");
  vector_latency = value("vector_latency");
  vector_least = value("vector_least");
  mmad_start = value("mmad_start");
  fractals_ = {value("fractal_4"), value("fractal_8"), value("fractal_16"), value("fractal_32")};
  for (size_t from = 0; from < kStorageNames.size(); ++from) {
    for (size_t to = 0; to < kStorageNames.size(); ++to) paths_[from][to] = PathNamed(PathName(from, to));
  }
  rows_to_fractals = PathNamed(kRowsToFractals);
}

const Figure* Costs::Find(std::string_view figure, std::string_view of) const {
  const auto matches = [&](std::string_view pattern) { return Matches(pattern, of); };
  const auto found = std::find_if(rows_.rbegin(), rows_.rend(), [&](const CostRow& row) {
    return row.figure == figure && std::ranges::any_of(row.of, matches);
  });
  return found != rows_.rend() ? &found->value : nullptr;
}

CopyPath Costs::PathNamed(const std::string& name) const {
  const Figure rate = *Find("rate", name);
  return {Find("start", name)->value, rate.value, static_cast<int64_t>(Find("width", name)->value),
          rate.is_guess};
}

Figure Costs::Repeat(std::string_view instruction, bool has_narrow_lanes) const {
  if (instruction == "operator*") instruction = "Mul";  // which a row cannot name
  const Figure* narrow = has_narrow_lanes ? Find("repeat_16", instruction) : nullptr;
  return narrow != nullptr ? *narrow : *Find("repeat", instruction);
}

double Costs::ProductCycles(int64_t m, int64_t n, int64_t k, int64_t factor_bits) const {
  // A fractal is 32 bytes deep.
  const int64_t depth = RoundUp(k, 256 / factor_bits);
  return static_cast<double>(CeilDiv(m, kFractalSide) * CeilDiv(n, kFractalSide) * depth) / kFractalSide *
         fractals_[std::countr_zero(static_cast<uint64_t>(factor_bits)) - 2];
}

}  // namespace foothill::profile
