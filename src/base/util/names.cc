#include "base/util/names.h"

#include <algorithm>

#include "base/util/text.h"

namespace foothill {
namespace {

bool IsUpper(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool IsLower(char letter) { return letter >= 'a' && letter <= 'z'; }
bool IsDigit(char letter) { return letter >= '0' && letter <= '9'; }
char ToUpper(char letter) { return IsLower(letter) ? static_cast<char>(letter - 'a' + 'A') : letter; }

}  // namespace

bool IsIdentifierCharacter(char letter) {
  return IsUpper(letter) || IsLower(letter) || IsDigit(letter) || letter == '_';
}

bool IsIdentifier(std::string_view name) {
  return !name.empty() && !IsDigit(name[0]) && std::ranges::all_of(name, IsIdentifierCharacter);
}

bool IsKeyword(std::string_view name) {
  constexpr std::string_view kKeywords =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t "
      "char32_t class "
      "co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue "
      "decltype default "
      "delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline "
      "int long "
      "mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register "
      "reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct "
      "switch "
      "template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual "
      "void "
      "volatile wchar_t while xor xor_eq ";
  return kKeywords.find(Format(" {} ", name)) != std::string_view::npos;
}

std::string SnakeCase(std::string_view name) {
  std::string words;
  for (size_t at = 0; at < name.size(); ++at) {
    const bool starts_word = at > 0 && IsUpper(name[at]) && name[at - 1] != '_' &&
                             (!IsUpper(name[at - 1]) || (at + 1 < name.size() && IsLower(name[at + 1])));
    if (starts_word) words += '_';
    words += name[at];
  }
  return Lowercase(words);
}

std::string CamelCase(std::string_view name) {
  std::string words;
  for (size_t at = 0; at < name.size(); ++at) {
    const bool joins = name[at] == '_' && at > 0 && at + 1 < name.size();
    words += joins ? ToUpper(name[++at]) : name[at];
  }
  return words;
}

std::string PascalCase(std::string_view name) {
  std::string words = CamelCase(name);
  if (!words.empty()) words[0] = ToUpper(words[0]);
  return words;
}

std::string Uppercase(std::string_view text) {
  std::string upper(text);
  std::ranges::transform(upper, upper.begin(), ToUpper);
  return upper;
}

}  // namespace foothill
