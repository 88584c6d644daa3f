#include "check/report/filters.h"

#include <algorithm>
#include <fstream>

#include "base/util/error.h"
#include "base/util/integer.h"

namespace foothill::check {
namespace {

constexpr size_t kLargestFile = kMiB;
constexpr size_t kLongestQuote = 60;

// Only * is special, since the names of functions have brackets in them.
bool Matches(std::string_view pattern, std::string_view text) {
  size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == text;
  if (!text.starts_with(pattern.substr(0, star))) return false;
  for (size_t matched = star;;) {
    text.remove_prefix(matched);
    pattern.remove_prefix(star + 1);
    star = pattern.find('*');
    if (star == std::string_view::npos) return text.ends_with(pattern);
    const size_t found = text.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    matched = found + star;
  }
}

// A path may be given from any folder on.
bool MatchesPath(std::string_view pattern, std::string_view path) {
  while (!Matches(pattern, path)) {
    const size_t slash = path.find('/');
    if (slash == std::string_view::npos) return false;
    path.remove_prefix(slash + 1);
  }
  return true;
}

// A source that was not found has only the path that the compiler was given, so any folders may come before
// it.
bool MatchesSource(std::string_view pattern, std::string_view path) {
  if (MatchesPath(pattern, path)) return true;
  for (size_t slash = 0; !path.starts_with('/') && (slash = pattern.find('/')) != std::string_view::npos;) {
    pattern.remove_prefix(slash + 1);
    if (!pattern.starts_with('*') && Matches(pattern, path)) return true;
  }
  return false;
}

bool MatchesPlace(std::string_view pattern, const SourcePlace& place) {
  const auto matches = [&](std::string_view function) {
    return Matches(pattern, function) || Matches(pattern, function.substr(0, function.find('(')));
  };
  return matches(place.function) || matches(place.spelled_function) || MatchesSource(pattern, place.file) ||
         MatchesSource(pattern, ToText(place)) || MatchesPath(pattern, place.module);
}

// It may be a pipe, whose size is not known beforehand.
std::string ReadSuppressions(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(kLargestFile + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad())
    Fail(ACL_ERROR_INVALID_PARAM, "cannot read the suppression file {}", path.string());
  text.resize(file.gcount());
  if (text.size() > kLargestFile)
    Fail(ACL_ERROR_INVALID_PARAM, "{} is larger than a suppression file may be, 1 MiB", path.string());
  if (text.find('\0') != std::string::npos)
    Fail(ACL_ERROR_INVALID_PARAM, "{}:1: this is UTF-16, or not text; save it as UTF-8", path.string());
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  // Input methods and web pages give a full-width colon, a full-width space and a no-break space.
  text = ReplaceAll(ReplaceAll(ReplaceAll(text, "\xEF\xBC\x9A", ":"), "\xE3\x80\x80", " "), "\xC2\xA0", " ");
  return ReplaceAll(ReplaceAll(text, "\r\n", "\n"), "\r", "\n");
}

std::string_view TakeUpTo(char separator, std::string_view& text) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return Trim(part);
}

}  // namespace

KindSet ParseKinds(std::string_view names, const std::string& origin) {
  KindSet kinds;
  while (!names.empty()) {
    const std::string name = Lowercase(TakeUpTo(',', names));
    if (const std::optional<Kind> kind = KindNamed(name)) {
      kinds.set(static_cast<size_t>(*kind));
    } else if (!name.empty()) {
      Fail(ACL_ERROR_INVALID_PARAM, "{}: \"{}\" is no kind of finding; `foothill check --list` shows them",
           origin, name.substr(0, kLongestQuote));
    }
  }
  return kinds;
}

Suppressions::Suppressions(const std::filesystem::path& path) {
  const std::string text = ReadSuppressions(path);
  std::string_view rest = text;
  for (int number = 1; !rest.empty(); ++number) {
    std::string_view line = TakeUpTo('\n', rest);
    line = TakeUpTo('#', line);
    if (!line.empty()) AddLine(line, Format("{}:{}", path.string(), number));
  }
}

void Suppressions::AddLine(std::string_view line, const std::string& origin) {
  const std::string_view kinds = TakeUpTo(':', line);
  const std::string_view pattern = Trim(line);
  if (pattern.empty() || kinds.find_first_not_of(", ") == std::string_view::npos)
    Fail(ACL_ERROR_INVALID_PARAM, "{}: a suppression is KIND:PATTERN, such as leak:*cache.cpp", origin);
  if (Lowercase(kinds) != "version") {
    rules_.push_back({kinds == "*" ? KindSet().set() : ParseKinds(kinds, origin), std::string(pattern)});
  } else if (pattern != "1") {
    Fail(ACL_ERROR_INVALID_PARAM, "{}: the version is {}, but this Foothill reads version 1", origin,
         pattern.substr(0, kLongestQuote));
  }
}

bool Suppressions::Match(Kind kind, const std::string& call, std::span<const SourcePlace> stack) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    const auto matches = [&](const SourcePlace& place) { return MatchesPlace(rule.pattern, place); };
    return rule.kinds[static_cast<size_t>(kind)] &&
           (Matches(rule.pattern, call) || std::ranges::any_of(stack, matches));
  });
}

}  // namespace foothill::check
