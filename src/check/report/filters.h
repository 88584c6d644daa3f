// Which findings a user does not want: whole kinds, and suppressions.
#pragma once

#include <bitset>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "base/debug/source_lines.h"
#include "check/report/kinds.h"

namespace foothill::check {

using KindSet = std::bitset<kKinds.size()>;

// From names with commas between. Throws at one that is no kind; `origin` says where the text came from.
KindSet ParseKinds(std::string_view names, const std::string& origin);

class Suppressions {
 public:
  Suppressions() = default;
  // Throws with the number of the first bad line.
  explicit Suppressions(const std::filesystem::path& path);

  // `call` is the API function, instruction or kernel at the top of the stack.
  bool Match(Kind kind, const std::string& call, std::span<const SourcePlace> stack) const;

 private:
  struct Rule {
    KindSet kinds;
    std::string pattern;
  };

  void AddLine(std::string_view line, const std::string& origin);

  std::vector<Rule> rules_;
};

}  // namespace foothill::check
