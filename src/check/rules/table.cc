#include "check/rules/table.h"

#include <fnmatch.h>

#include <algorithm>
#include <map>

#include "base/system/process.h"
#include "base/util/error.h"

namespace foothill::check {
namespace {

// In the order of the enumerations.
constexpr std::array kStandingNames = {"inferred", "documented", "stated", "observed"};
constexpr std::array kFormNames = {"absent", "only", "takes", "lacks", "refuses", "miscomputes", "coarser"};

template <class Enumeration>
Enumeration ValueNamed(const std::string& name, std::span<const char* const> names) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) Fail(ACL_ERROR_INTERNAL_ERROR, "\"{}\" is none of {}", name, Join(names));
  return static_cast<Enumeration>(found - names.begin());
}

std::vector<std::string> WordsOfCell(std::string_view cell) { return Split(std::string(Trim(cell)), ' '); }

void ReadFamilies(const std::string& cell, Rule& rule) {
  std::vector<const char*> keys(kChipFamilies.size());
  std::ranges::transform(kChipFamilies, keys.begin(), &ChipFamily::key);
  for (const std::string& word : WordsOfCell(cell)) {
    rule.families.push_back(kChipFamilies[ValueNamed<size_t>(ReplaceAll(word, "?", ""), keys)]);
    if (word.ends_with('?')) rule.carried_to.push_back(rule.families.back());
  }
}

void ReadDTypes(const std::string& cell, Rule& rule) {
  const std::vector<std::string> halves = Split(cell, ':');
  rule.arguments = WordsOfCell(halves.at(0));
  for (const std::string& name : WordsOfCell(halves.at(1)))
    rule.dtypes = rule.dtypes | DTypeSet{DTypeNamed(name).value()};
}

Rule RuleOfLine(const std::string& text, int line) try {
  std::vector<std::string> cells = Split(text, '\t');
  if (cells.size() != 9) Fail(ACL_ERROR_INTERNAL_ERROR, "it has {} cells", cells.size());
  std::ranges::replace(cells, std::string("-"), std::string());
  Rule rule{};
  rule.line = line;
  rule.subjects = WordsOfCell(cells[0]);
  ReadFamilies(cells[1], rule);
  rule.standing = ValueNamed<Standing>(cells[2], kStandingNames);
  rule.form = ValueNamed<Rule::Form>(cells[3], kFormNames);
  if (rule.IsAboutDTypes()) {
    ReadDTypes(cells[4], rule);
  } else {
    rule.condition = Condition(cells[4].empty() ? "1" : cells[4]);
  }
  rule.status = !cells[5].empty()                  ? std::stoi(cells[5])
                : rule.form == Rule::Form::kAbsent ? ACLNN_ERR_INNER
                                                   : ACLNN_ERR_PARAM_INVALID;
  rule.says = cells[6];
  rule.instead = cells[7];
  rule.source = cells[8];
  return rule;
} catch (const std::exception& error) {
  Fail(ACL_ERROR_INTERNAL_ERROR, "device_rules.tsv:{}: {}", line, error.what());
}

struct ParsedRules {
  ParsedRules() {
    int number = 0;
    for (const std::string& line : Split(TextOfRules(), '\n')) {
      ++number;
      if (!line.empty() && line[0] != '#') all.push_back(RuleOfLine(line, number));
    }
  }

  std::vector<Rule> all;
  ForkSafeMutex mutex;
  std::map<std::pair<std::string, const ChipFamily*>, std::vector<FamilyRule>> by_subject;
};

std::string PlainFormOf(const std::string& subject) { return ReplaceAll(subject, "aclnnInplace", "aclnn"); }

}  // namespace

const char* NameOf(Standing standing) { return kStandingNames[static_cast<size_t>(standing)]; }

bool Rule::IsFor(const std::string& subject) const {
  const std::string plain = PlainFormOf(subject);
  bool matches = false;
  for (const std::string& pattern : subjects) {
    const bool excludes = pattern[0] == '!';
    const char* const bare = pattern.c_str() + (excludes ? 1 : 0);
    if (fnmatch(bare, subject.c_str(), 0) == 0 || fnmatch(bare, plain.c_str(), 0) == 0) matches = !excludes;
  }
  return matches;
}

bool Rule::Names(const std::string& subject) const {
  return std::ranges::count(subjects, subject) + std::ranges::count(subjects, PlainFormOf(subject)) > 0;
}

std::string FamilyRule::Evidence() const {
  constexpr std::array kPhrases = {"inferred from", "documented in", "stated by a client in",
                                   "observed on a device in"};
  return Format("{} {}",
                standing != rule->standing ? "inferred from what is known of other chips in"
                                           : kPhrases[static_cast<size_t>(standing)],
                rule->source);
}

const std::vector<FamilyRule>& RulesOf(const std::string& subject, const ChipFamily& family) {
  auto& rules = Immortal<ParsedRules>();
  const std::lock_guard lock(rules.mutex);
  const auto [entry, is_new] = rules.by_subject.try_emplace({subject, &family});
  if (!is_new) return entry->second;
  for (const Rule& rule : rules.all) {
    if (std::ranges::count(rule.families, &family) == 0 || !rule.IsFor(subject)) continue;
    const bool is_carried = std::ranges::count(rule.carried_to, &family) > 0;
    entry->second.push_back({&rule, is_carried ? Standing::kInferred : rule.standing});
  }
  std::ranges::stable_sort(entry->second, std::greater(), &FamilyRule::standing);
  return entry->second;
}

}  // namespace foothill::check
