// Preprocessed C++ as tokens, and edits to it that keep every line where it was.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace foothill::cli {

inline bool IsOneOf(std::string_view token, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, token) != choices.end();
}

// The path that a line marker spells with escapes.
std::string PathOfMarked(std::string_view marked);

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

  // By the preprocessor's line markers: whether the token is in the kernel language's headers, or in no
  // system header either.
  bool IsOurs(size_t index) const { return OriginOf(index) == Origin::kOurs; }
  bool IsUsers(size_t index) const { return OriginOf(index) == Origin::kUsers; }
  // The files that are not ours, as the markers spell them.
  std::vector<std::string_view> OtherFiles() const;

  // The tokens of [begin, end), as edited, on one line, with a space where the source has any.
  std::string Text(size_t begin, size_t end) const;
  // "file:line", from the preprocessor's line markers.
  std::string PlaceOf(size_t index) const;

  // `text` has no line breaks.
  void Replace(size_t index, std::string text) { EditOf(index).token = std::move(text); }
  // What is inserted stays when the token is replaced.
  void InsertBefore(size_t index, const std::string& text) { EditOf(index).before += text; }
  void InsertAfter(size_t index, const std::string& text) { EditOf(index).after += text; }
  std::string Edited() const;

 private:
  enum class Origin : uint8_t { kUsers, kSystem, kOurs };

  struct Edit {
    std::string before;
    std::string token;
    std::string after;
  };

  Edit& EditOf(size_t index) {
    return edits_.try_emplace(index, Edit{"", std::string(tokens_[index]), ""}).first->second;
  }
  Origin OriginOf(size_t index) const { return index < size() ? origins_[index] : Origin::kSystem; }
  // Returns the origin of what follows.
  Origin ReadMarker(std::string_view line, Origin current);

  std::string_view source_;
  std::vector<std::string_view> tokens_;
  std::vector<size_t> partners_;
  std::vector<Origin> origins_;
  std::map<std::string_view, Origin> files_;
  std::map<size_t, Edit> edits_;
};

}  // namespace foothill::cli
