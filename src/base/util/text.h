// Building and matching the text of messages and settings.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace foothill {

// Overload ToText beside a type to make it printable.
inline std::string ToText(std::string_view text) { return std::string(text); }
inline std::string ToText(const char* text) { return text; }
std::string ToText(const void* address);
// The shortest text that reads back as the same number.
std::string ToText(double number);
template <std::integral T>
std::string ToText(T number) {
  return std::to_string(number);
}
template <class T>
  requires std::is_enum_v<T>
std::string ToText(T number) {
  return std::to_string(static_cast<int64_t>(number));
}

// A literal with one "{}" for each of kCount values. Any other count fails to compile.
template <size_t kCount>
struct Pattern {
  consteval Pattern(const char* literal) : text(literal) {
    size_t found = 0;
    for (const char* at = literal; *at != '\0'; ++at) found += at[0] == '{' && at[1] == '}' ? 1 : 0;
    if (found != kCount) throw "the pattern needs one {} for each value";
  }
  const char* text;
};

std::string FillPattern(std::string_view pattern, std::initializer_list<std::string> values);

template <class... Values>
std::string Format(Pattern<sizeof...(Values)> pattern, const Values&... values) {
  return FillPattern(pattern.text, {ToText(values)...});
}

// "a, b, c"
template <class Range>
std::string Join(const Range& items, const char* between = ", ") {
  std::string text;
  const char* separator = "";
  for (const auto& item : items) {
    text += separator;
    text += ToText(item);
    separator = between;
  }
  return text;
}

std::string ReplaceAll(std::string_view text, std::string_view from, std::string_view to);

// "512 bytes", "1.5 GiB"
std::string SizeText(uint64_t bytes);

std::string_view Trim(std::string_view text);
std::string Lowercase(std::string_view text);

// A separator at the very end starts no part.
std::vector<std::string> Split(const std::string& text, char separator);

// A copy of the text that lasts as long as the process, for the names in plans and faults.
const char* Interned(std::string_view text);

}  // namespace foothill
