// Preprocessed C++ as tokens, and edits to it that keep every line where it was.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace foothill::cli {

// A word, a number, a whole literal, or one character of punctuation. Comments and directives are no tokens.
class Tokens {
 public:
  static constexpr size_t kNone = SIZE_MAX;

  // Of brackets.
  static constexpr size_t kMaxDepth = 1024;
  // In tokens: how far to look for the end of a kernel's name, a launch's grid or the like. It keeps the work
  // in proportion to the source, whatever that is.
  static constexpr size_t kLongestPhrase = 1024;

  // Throws if brackets are nested too deeply.
  explicit Tokens(std::string_view source);

  size_t size() const { return tokens_.size(); }
  // Empty outside the source, so that callers can look around freely.
  std::string_view operator[](size_t index) const {
    return index < size() ? tokens_[index] : std::string_view();
  }

  bool IsWord(size_t index) const;
  // Whether the tokens from `index` on are the characters of `punctuation`.
  bool Spell(size_t index, std::string_view punctuation) const;
  // The partner of a round, square or curly bracket, or kNone.
  size_t Partner(size_t index) const { return index < size() ? partners_[index] : kNone; }

  // The tokens of [begin, end) on one line, with a space where the source has any.
  std::string Text(size_t begin, size_t end) const;
  // "file:line", from the preprocessor's line markers.
  std::string PlaceOf(size_t index) const;

  // `text` has no line breaks.
  void Replace(size_t index, std::string text) { replacements_[index] = std::move(text); }
  // Behind the token, or behind what has replaced it.
  void InsertAfter(size_t index, const std::string& text);
  std::string Edited() const;

 private:
  std::string_view source_;
  std::vector<std::string_view> tokens_;
  std::vector<size_t> partners_;
  std::map<size_t, std::string> replacements_;
};

}  // namespace foothill::cli
