#include "cli/commands/sarif.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/system/json.h"

namespace foothill::cli {
namespace {

namespace fs = std::filesystem;

std::string UriPath(const std::string& path) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string uri;
  for (const unsigned char byte : path) {
    const bool is_plain =
        std::isalnum(byte) != 0 || std::string_view("/-._~").find(byte) != std::string::npos;
    uri += is_plain ? std::string(1, static_cast<char>(byte))
                    : std::string{'%', kDigits[byte / 16], kDigits[byte % 16]};
  }
  return uri;
}

// Or the current folder, outside a checkout.
fs::path CheckoutRoot() {
  std::error_code unreadable;
  for (fs::path folder = fs::current_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / ".git", unreadable)) return folder;
  }
  return fs::current_path();
}

class SarifWriter {
 public:
  using Json = nlohmann::ordered_json;

  explicit SarifWriter(const std::string& program)
      : program_{.module = program, .function = "", .file = ""} {}

  Json Run(const check::Journal& journal, std::span<const std::string> command, int program_status) const {
    Json rules = Json::array();
    for (const check::KindInfo& kind : check::kKinds) rules.push_back(Rule(kind));
    Json results = Json::array();
    for (const check::Finding& finding : journal.findings) results.push_back(Result(finding));
    const Json invocation = {
        {"arguments", std::vector(command.begin(), command.end())},
        {"exitCode", program_status},
        {"executionSuccessful", journal.process_count > 0 && journal.damaged_count == 0}};
    return {{"tool", {{"driver", {{"name", "Foothill"}, {"version", FOOTHILL_VERSION}, {"rules", rules}}}}},
            {"invocations", Json::array({invocation})},
            {"originalUriBaseIds", {{kRoot, {{"uri", "file://" + UriPath(root_ / "")}}}}},
            {"results", results}};
  }

 private:
  static constexpr const char* kRoot = "%SRCROOT%";

  // In a message, braces would be placeholders, and "[a](b)" a link.
  static Json Message(const std::string& text) {
    return {{"text", ReplaceAll(ReplaceAll(ReplaceAll(text, "{", "{{"), "}", "}}"), "](", "\\](")}};
  }

  static Json Rule(const check::KindInfo& kind) {
    return {{"id", kind.name},
            {"shortDescription", Message(kind.meaning)},
            {"fullDescription", Message(kind.meaning)},
            {"help", Message(*kind.fix != '\0' ? Format("To fix it, {}.", kind.fix) : kind.meaning)},
            {"defaultConfiguration", {{"level", NameOf(kind.severity)}}}};
  }

  Json Result(const check::Finding& finding) const {
    const check::KindInfo& kind = InfoOf(finding.kind);
    std::string text = finding.what.text;
    Json related = Json::array();
    for (const check::Remark& note : finding.notes) {
      text += "\nNote: " + note.text;
      if (note.stack.empty()) continue;
      related.push_back(Location(PlaceToShow(note.stack)));
      related.back().update({{"id", related.size()}, {"message", Message(note.text)}});
    }
    if (!finding.fix.empty()) text += "\nFix: " + finding.fix;
    Json frames = Json::array();
    for (const SourcePlace& place : finding.what.stack) frames.push_back({{"location", Location(place)}});
    return {{"ruleId", kind.name},
            {"ruleIndex", static_cast<int>(finding.kind)},
            {"level", NameOf(kind.severity)},
            {"message", Message(text)},
            {"locations", Json::array({Location(PlaceToShow(finding.what.stack))})},
            {"relatedLocations", related},
            {"stacks", Json::array({{{"frames", frames}}})},
            {"occurrenceCount", finding.count}};
  }

  // A pull request can show only the checkout's own lines, and not those of an installed library. Code
  // scanning refuses a result without any place.
  const SourcePlace& PlaceToShow(const std::vector<SourcePlace>& stack) const {
    const auto own = std::ranges::find_if(stack, [&](const SourcePlace& place) {
      const fs::path path = PathOf(place);
      const auto is_of_packages = [](const fs::path& part) {
        return part == "site-packages" || part == "dist-packages";
      };
      // Python's generated code has names such as "<string>".
      std::error_code unreadable;
      return place.line > 0 && path.is_relative() && std::none_of(path.begin(), path.end(), is_of_packages) &&
             fs::is_regular_file(root_ / path, unreadable);
    });
    return own != stack.end() ? *own : stack.empty() ? program_ : stack[0];
  }

  fs::path PathOf(const SourcePlace& place) const {
    const fs::path given = fs::current_path() / (place.line > 0 ? place.file : place.module);
    std::error_code unreadable;
    const fs::path real = fs::weakly_canonical(given, unreadable);
    const fs::path within = real.lexically_relative(root_);
    return within.empty() || *within.begin() == ".." ? given.lexically_normal() : within;
  }

  Json Location(const SourcePlace& place) const {
    const fs::path path = PathOf(place);
    const Json file = path.is_relative() ? Json{{"uri", UriPath(path)}, {"uriBaseId", kRoot}}
                                         : Json{{"uri", "file://" + UriPath(path)}};
    Json location = {{"physicalLocation", {{"artifactLocation", file}}}};
    if (place.line > 0) location["physicalLocation"]["region"] = {{"startLine", place.line}};
    if (!place.function.empty()) location["logicalLocations"] = Json::array({{{"name", place.function}}});
    return location;
  }

  const fs::path root_ = CheckoutRoot();
  const SourcePlace program_;
};

}  // namespace

std::string SarifReport(const check::Journal& journal, std::span<const std::string> command,
                        int program_status) {
  using Json = SarifWriter::Json;
  const Json report = {
      {"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
      {"version", "2.1.0"},
      {"runs", Json::array({SarifWriter(command[0]).Run(journal, command, program_status)})}};
  return JsonText(report, 2) + "\n";
}

}  // namespace foothill::cli
