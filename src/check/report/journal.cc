#include "check/report/journal.h"

#include <map>
#include <sstream>

#include "base/system/files.h"
#include "base/system/json.h"
#include "base/util/integer.h"

namespace foothill::check {
namespace {

using Json = nlohmann::ordered_json;

// Paths and names may be in any encoding.
std::string Dumped(const Json& value, int indent = -1) { return JsonText(value, indent) + "\n"; }

Json ToJson(const Remark& remark) {
  Json stack = Json::array();
  for (const SourcePlace& place : remark.stack) {
    stack.push_back({{"file", place.file},
                     {"line", place.line},
                     {"function", place.function},
                     {"module", place.module},
                     {"offset", place.offset}});
  }
  return {{"message", remark.text}, {"stack", stack}};
}

Json ToJson(const Finding& finding) {
  const KindInfo& info = InfoOf(finding.kind);
  Json json = {{"kind", info.name}, {"severity", NameOf(info.severity)}, {"count", finding.count}};
  json.update(ToJson(finding.what));
  json["notes"] = Json::array();
  for (const Remark& note : finding.notes) json["notes"].push_back(ToJson(note));
  json["mend"] = finding.fix;  // the key of format 1
  return json;
}

Remark RemarkFrom(const Json& json) {
  Remark remark = {json.at("message"), {}};
  for (const Json& place : json.at("stack"))
    remark.stack.push_back(
        {place.at("module"), place.at("offset"), place.at("function"), place.at("file"), place.at("line")});
  return remark;
}

Finding FindingFrom(const Json& json) {
  const Kind kind = KindNamed(json.at("kind").get<std::string>()).value_or(Kind::kFailedCall);
  Finding finding = {kind, json.at("identity"), RemarkFrom(json), {}, json.at("mend"), 0};
  for (const Json& note : json.at("notes")) finding.notes.push_back(RemarkFrom(note));
  return finding;
}

}  // namespace

std::string StartEntry() { return Dumped({{"version", kReportVersion}}); }

std::string FindingEntry(const Finding& finding, const std::string& owner) {
  Json json = ToJson(finding);
  json.update({{"identity", finding.identity}, {"owner", owner}, {"text", FullText(finding)}});
  return Dumped(json);
}

std::string RepeatEntry(const Finding& finding, uint64_t more, const std::string& owner) {
  return Dumped({{"identity", finding.identity}, {"count", more}, {"owner", owner}});
}

Journal ReadJournal(const std::filesystem::path& path) {
  Journal journal;
  std::map<std::string, size_t> by_identity;
  std::istringstream file(ReadFile(path, kGiB));
  const auto add = [&](const Json& entry) {
    if (entry.contains("version")) ++journal.process_count;
    if (!entry.contains("identity")) return;
    if (entry.contains("kind") && !by_identity.contains(entry["identity"])) {
      journal.findings.push_back(FindingFrom(entry));
      by_identity.emplace(entry["identity"], journal.findings.size() - 1);
    }
    if (const auto known = by_identity.find(entry["identity"]); known != by_identity.end())
      journal.findings[known->second].count += entry.at("count").get<uint64_t>();
  };
  for (std::string line; std::getline(file, line);) {
    try {
      add(ParseJson<Json>(line));
    } catch (const std::exception&) {
      ++journal.damaged_count;
    }
  }
  return journal;
}

std::string JsonReport(const Journal& journal, std::span<const std::string> command, int program_status) {
  Json findings = Json::array();
  Json unchecked = Json::array();
  for (const Finding& finding : journal.findings)
    (finding.kind == Kind::kUnchecked ? unchecked : findings).push_back(ToJson(finding));
  return Dumped({{"version", kReportVersion},
                 {"command", std::vector(command.begin(), command.end())},
                 {"program_status", program_status},
                 {"checked_processes", journal.process_count},
                 {"findings", findings},
                 {"unchecked", unchecked}},
                2);
}

}  // namespace foothill::check
