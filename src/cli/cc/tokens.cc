#include "cli/cc/tokens.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>

#include "base/util/error.h"

namespace foothill::cli {
namespace {

bool IsDigit(char letter) { return letter >= '0' && letter <= '9'; }

// Bytes of UTF-8 count as letters.
bool IsWordLetter(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalnum(byte) != 0 || letter == '_' || letter == '$' || byte >= 0x80;
}

// The length up to and including `end`, or all of it.
size_t Through(std::string_view text, std::string_view end, size_t from) {
  const size_t found = text.find(end, from);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

// One that is not closed ends before its line break.
size_t QuotedLength(std::string_view text) {
  size_t at = 1;
  while (at < text.size() && text[at] != text[0] && text[at] != '\n') at += text[at] == '\\' ? 2 : 1;
  return at < text.size() && text[at] == text[0] ? at + 1 : std::min(at, text.size());
}

size_t TokenLength(std::string_view text) {
  if (text[0] == '"' || text[0] == '\'') return QuotedLength(text);
  size_t at = 0;
  const auto is_digit_separator = [&] {
    return IsDigit(text[0]) && text[at] == '\'' && at + 1 < text.size() && IsWordLetter(text[at + 1]);
  };
  while (at < text.size() &&
         (IsWordLetter(text[at]) || is_digit_separator() || (IsDigit(text[0]) && text[at] == '.')))
    ++at;
  const std::string_view word = text.substr(0, at);
  const bool is_raw = text.substr(at, 1) == "\"" &&
                      (word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R");
  if (!is_raw) return std::max<size_t>(at, 1);
  constexpr size_t kLongestDelimiter = 16;
  const size_t body = Through(text.substr(0, at + kLongestDelimiter + 2), "(", at);
  return Through(text, Format("){}\"", text.substr(at + 1, std::max(body, at + 2) - at - 2)), body);
}

}  // namespace

std::string PathOfMarked(std::string_view marked) {
  std::string path;
  for (size_t at = 0; at < marked.size(); ++at) {
    const bool is_escape = marked[at] == '\\' && at + 1 < marked.size();
    if (is_escape) ++at;
    const bool is_octal = is_escape && IsDigit(marked[at]);
    path +=
        is_octal ? static_cast<char>(std::stoi(std::string(marked.substr(at, 3)), nullptr, 8)) : marked[at];
    if (is_octal) at += 2;
  }
  return path;
}

Tokens::Tokens(std::string_view source) : source_(source) {
  std::vector<size_t> open;
  bool starts_line = true;
  Origin origin = Origin::kUsers;
  for (std::string_view rest = source; !rest.empty();) {
    size_t length = 1;
    if (rest.starts_with("//") || (starts_line && rest[0] == '#')) {
      length = std::min(rest.find('\n'), rest.size());
      origin = ReadMarker(rest.substr(0, length), origin);
    } else if (rest.starts_with("/*")) {
      length = Through(rest, "*/", 2);
    } else if (std::isspace(static_cast<unsigned char>(rest[0])) != 0) {
      starts_line = starts_line || rest[0] == '\n';
    } else {
      length = TokenLength(rest);
      starts_line = false;
      partners_.push_back(kNone);
      origins_.push_back(origin);
      const size_t closer = std::string_view(")]}").find(rest[0]);
      if (std::string_view("([{").find(rest[0]) != std::string_view::npos) open.push_back(size());
      if (closer != std::string_view::npos && !open.empty() && tokens_[open.back()][0] == "([{"[closer]) {
        partners_.back() = open.back();
        partners_[open.back()] = size();
        open.pop_back();
      }
      tokens_.push_back(rest.substr(0, length));
      if (open.size() > kMaxDepth)
        Fail(ACL_ERROR_INVALID_PARAM, "{}: error: brackets are nested more than {} deep", PlaceOf(size() - 1),
             kMaxDepth);
    }
    rest.remove_prefix(length);
  }
}

// Only the first marker of a file counts, since g++ also marks what a system header's macro expands to.
Tokens::Origin Tokens::ReadMarker(std::string_view line, Origin current) {
  const size_t open = line.find('"');
  const size_t close = line.rfind('"');
  if (!line.starts_with("# ") || open == close) return current;
  const std::string_view file = line.substr(open + 1, close - open - 1);
  if (const auto known = files_.find(file); known != files_.end()) return known->second;
  const std::string path = std::filesystem::path(file).lexically_normal();
  const bool is_ours = path.find("include/foothill/ascendc/") != std::string::npos ||
                       path.ends_with("include/kernel_operator.h");
  const bool is_system = line.find(" 3", close) != std::string_view::npos;
  return files_.try_emplace(file, is_ours     ? Origin::kOurs
                                  : is_system ? Origin::kSystem
                                              : Origin::kUsers)
      .first->second;
}

std::vector<std::string_view> Tokens::OtherFiles() const {
  std::vector<std::string_view> files;
  for (const auto& [file, origin] : files_) {
    if (origin != Origin::kOurs) files.push_back(file);
  }
  return files;
}

bool Tokens::IsWord(size_t index) const {
  return index < size() && IsWordLetter(tokens_[index][0]) && !IsDigit(tokens_[index][0]) &&
         tokens_[index].find('"') == std::string_view::npos;
}

bool Tokens::Spell(size_t index, std::string_view punctuation) const {
  for (size_t at = 0; at < punctuation.size(); ++at) {
    if (index >= size() || (*this)[index + at] != punctuation.substr(at, 1)) return false;
  }
  return true;
}

std::string Tokens::Text(size_t begin, size_t end) const {
  std::string text;
  for (size_t index = begin; index < std::min(end, size()); ++index) {
    if (index > begin && tokens_[index - 1].end() != tokens_[index].begin()) text += ' ';
    const auto edit = edits_.find(index);
    text += edit != edits_.end() ? edit->second.before + edit->second.token + edit->second.after
                                 : std::string(tokens_[index]);
  }
  return text;
}

std::string Tokens::PlaceOf(size_t index) const {
  std::string_view before = source_.substr(0, tokens_[index].data() - source_.data());
  for (int64_t lines = -1; !before.empty(); ++lines) {
    const size_t start = before.rfind('\n') + 1;  // 0 if there is none
    const std::string_view line = before.substr(start);
    if (line.starts_with("# ") && line.find('"') != std::string_view::npos) {  // # 12 "file" flags
      const size_t name = line.find('"') + 1;
      return Format("{}:{}", line.substr(name, line.rfind('"') - name),
                    std::strtol(std::string(line.substr(2, 10)).c_str(), nullptr, 10) + lines);
    }
    before = before.substr(0, start > 0 ? start - 1 : 0);
  }
  return "the source";
}

std::string Tokens::Edited() const {
  std::string text;
  size_t copied = 0;
  for (const auto& [index, edit] : edits_) {
    const size_t start = tokens_[index].begin() - source_.begin();
    text.append(source_.substr(copied, start - copied))
        .append(edit.before)
        .append(edit.token)
        .append(edit.after);
    copied = start + tokens_[index].size();
  }
  return text.append(source_.substr(copied));
}

}  // namespace foothill::cli
