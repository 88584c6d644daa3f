#include "base/util/text.h"

#include <array>
#include <charconv>
#include <cstdio>
#include <set>
#include <sstream>

#include "base/system/process.h"

namespace foothill {

std::string ToText(const void* address) {
  std::array<char, 24> text{};
  std::snprintf(text.data(), text.size(), "0x%zx", reinterpret_cast<size_t>(address));
  return text.data();
}

std::string ToText(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

std::string FillPattern(std::string_view pattern, std::initializer_list<std::string> values) {
  std::string text;
  for (const std::string& value : values) {
    const size_t slot = pattern.find("{}");
    text.append(pattern.substr(0, slot)).append(value);
    pattern.remove_prefix(slot + 2);
  }
  return text.append(pattern);
}

std::string SizeText(uint64_t bytes) {
  if (bytes < 1024) return Format("{} bytes", bytes);
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  size_t unit = 0;
  for (; bytes >= uint64_t{1024} * 1024; bytes /= 1024) ++unit;
  const uint64_t tenths = bytes * 10 / 1024;
  return tenths % 10 == 0 ? Format("{} {}", tenths / 10, kUnits[unit])
                          : Format("{}.{} {}", tenths / 10, tenths % 10, kUnits[unit]);
}

std::string ReplaceAll(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  size_t start = 0;
  for (size_t at = 0; (at = text.find(from, start)) != std::string::npos; start = at + from.size()) {
    result.append(text, start, at - start).append(to);
  }
  return result.append(text, start);
}

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpaces);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpaces) - first + 1);
}

std::string Lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string> Split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream rest(text);
  for (std::string part; std::getline(rest, part, separator);) parts.push_back(part);
  return parts;
}

const char* Interned(std::string_view text) {
  struct Texts {
    ForkSafeMutex mutex;
    std::set<std::string, std::less<>> all;
  };
  auto& texts = Immortal<Texts>();
  const std::lock_guard lock(texts.mutex);
  const auto found = texts.all.find(text);
  return (found != texts.all.end() ? found : texts.all.emplace(text).first)->c_str();
}

}  // namespace foothill
