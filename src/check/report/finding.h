// A finding as it is shown, with its places in the source.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/debug/source_lines.h"
#include "check/report/kinds.h"

namespace foothill::check {

struct Remark {
  std::string text;
  std::vector<SourcePlace> stack;  // innermost first; may be empty
};

struct Finding {
  Kind kind;
  std::string identity;  // equal for repeats, in any process of one program
  Remark what;
  std::vector<Remark> notes;
  std::string fix;
  uint64_t count = 1;
};

// Stands for all findings of a kind that come after this many others.
inline constexpr size_t kMaxFindings = 1000;
Finding Unlisted(Kind kind);

// Several lines, in the manner of a compiler.
std::string FullText(const Finding& finding);

// A line for each, and the totals.
std::string Summary(std::span<const Finding> findings);

bool AnyFails(std::span<const Finding> findings, bool is_strict);

}  // namespace foothill::check
