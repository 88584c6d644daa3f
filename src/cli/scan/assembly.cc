#include "cli/scan/assembly.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "base/debug/symbolizer.h"
#include "base/util/text.h"

namespace foothill::cli {
namespace {

// For x86-64 and AArch64. A move does not count, since a literal passes through one on its way to a half. Nor
// does widening, which printf does here and not on a device.
bool ComputesInDouble(std::string mnemonic, const std::string& operands) {
  if (mnemonic.starts_with('v')) mnemonic.erase(0, 1);
  if (IsOneOf(mnemonic, {"addsd", "subsd", "mulsd", "divsd", "comisd", "ucomisd"})) return true;
  if (mnemonic.starts_with("cvt")) return mnemonic.find("sd") != std::string::npos && mnemonic != "cvtss2sd";
  if (IsOneOf(mnemonic, {"scvtf", "ucvtf"})) return operands.starts_with('d');
  return IsOneOf(mnemonic, {"fadd", "fsub", "fmul", "fdiv", "fcmp", "fcmpe", "fcvt", "fcvtzs", "fcvtzu"}) &&
         (operands.find(" d") != std::string::npos ||
          (mnemonic.starts_with("fcmp") && operands.starts_with('d')));
}

// The bracket that the one at `close` matches, or npos.
size_t OpeningOf(const std::string& text, size_t close) {
  const char opener = text[close] == ')' ? '(' : '<';
  int depth = 0;
  for (size_t at = close + 1; at-- > 0;) {
    depth += text[at] == text[close] ? 1 : text[at] == opener ? -1 : 0;
    if (depth == 0) return at;
  }
  return std::string::npos;
}

// Cuts the list in brackets off the end of the text, if it ends in `close`.
std::vector<std::string> TakeList(std::string& text, char close) {
  const size_t open = text.ends_with(close) ? OpeningOf(text, text.size() - 1) : std::string::npos;
  if (open == std::string::npos) return {};
  std::vector<std::string> members(1);
  int depth = 0;
  for (const char letter : text.substr(open + 1, text.size() - open - 2)) {
    depth += letter == '(' || letter == '<' ? 1 : letter == ')' || letter == '>' ? -1 : 0;
    letter == ',' && depth == 0 ? void(members.emplace_back()) : members.back().push_back(letter);
  }
  text.resize(open);
  for (std::string& member : members) member = Trim(member);
  return members;
}

std::string WithShortFloatsNamed(std::string text) {
  constexpr std::string_view kTemplate = "foothill::abi::ShortFloat<";
  for (size_t at = 0; (at = text.find(kTemplate, at)) != std::string::npos; ++at) {
    const size_t length = text.find('>', at) + 1 - at;
    text.replace(at, length,
                 text.substr(at, length).find("BFloat16") != std::string::npos ? "bfloat16_t" : "half");
  }
  return text;
}

}  // namespace

std::map<std::string, std::string> RenameMarkedFiles(std::string& preprocessed) {
  std::map<std::string, std::string> by_old;
  std::map<std::string, std::string> by_new;
  std::string text;
  for (std::string& line : Split(preprocessed, '\n')) {
    const size_t open = line.starts_with("# ") ? line.find('"') : std::string::npos;
    if (const size_t close = line.rfind('"'); open < close) {
      const auto entry =
          by_old.try_emplace(line.substr(open + 1, close - open - 1), Format("f{}", by_old.size())).first;
      by_new.emplace(entry->second, entry->first);
      line.replace(open + 1, close - open - 1, entry->second);
    }
    text.append(line).push_back('\n');
  }
  preprocessed = std::move(text);
  return by_new;
}

Assembly::Assembly(const std::string& text, const std::map<std::string, std::string>& files) {
  std::map<int64_t, std::string> by_number;
  SourceLine place;
  std::string label;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::string_view trimmed = Trim(line);
    const std::string word(trimmed.substr(0, trimmed.find_first_of(" \t")));
    const std::string rest(Trim(trimmed.substr(word.size())));
    if (word == ".file") {
      for (const std::string& part : Split(rest, '"')) {
        if (files.contains(part)) by_number[std::strtol(rest.c_str(), nullptr, 10)] = files.at(part);
      }
    } else if (word == ".loc") {
      char* after_file = nullptr;
      place.file = by_number[std::strtol(rest.c_str(), &after_file, 10)];
      place.line = static_cast<int>(std::strtol(after_file, nullptr, 10));
      if (!label.empty()) definitions.emplace(std::exchange(label, ""), place);
    } else if (word.ends_with(':') && word[0] != '.') {
      label = word.substr(0, word.size() - 1);
    } else if (IsOneOf(word, {"call", "callq", "bl"})) {
      calls[place].insert(rest.substr(0, rest.find('@')));
    } else if (ComputesInDouble(word, rest)) {
      double_arithmetic.insert(place);
    }
  }
}

Signature::Signature(const std::string& symbol) : name(WithShortFloatsNamed(Demangled(symbol.c_str()))) {
  if (name.ends_with(" const")) name.resize(name.rfind(' '));
  parameters = TakeList(name, ')');
  template_arguments = TakeList(name, '>');
  // What is before it is the type of its result.
  for (size_t at = std::min(name.rfind("operator"), name.size()); at-- > 0;) {
    if (name[at] == '>' || name[at] == ')') at = OpeningOf(name, at);
    if (at == std::string::npos) break;
    if (name[at] != ' ') continue;
    name.erase(0, at + 1);
    break;
  }
}

std::optional<DType> DTypeSpelled(std::string type) {
  for (const char* decoration : {" const", " volatile", "&"}) type = ReplaceAll(type, decoration, "");
  if (type.starts_with("AscendC::LocalTensor<") || type.starts_with("AscendC::GlobalTensor<"))
    type = TakeList(type, '>').at(0);
  static const std::map<std::string, std::string_view> kNames = {{"float", "float32"},
                                                                 {"double", "float64"},
                                                                 {"half", "float16"},
                                                                 {"bfloat16_t", "bfloat16"},
                                                                 {"signed char", "int8"},
                                                                 {"short", "int16"},
                                                                 {"int", "int32"},
                                                                 {"long", "int64"},
                                                                 {"long long", "int64"},
                                                                 {"unsigned char", "uint8"},
                                                                 {"unsigned short", "uint16"},
                                                                 {"unsigned int", "uint32"},
                                                                 {"unsigned long", "uint64"},
                                                                 {"unsigned long long", "uint64"},
                                                                 {"bool", "bool"},
                                                                 {"AscendC::int4b_t", "int4"}};
  return kNames.contains(type) ? DTypeNamed(kNames.at(type)) : std::nullopt;
}

}  // namespace foothill::cli
