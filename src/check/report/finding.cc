#include "check/report/finding.h"

#include <algorithm>

#include "base/util/text.h"

namespace foothill::check {
namespace {

std::string Line(const Remark& remark, const char* label) {
  return Format("{}: {}: {}", remark.stack.empty() ? "foothill" : ToText(remark.stack[0]), label,
                remark.text);
}

std::string Headline(const Finding& finding) {
  const KindInfo& info = InfoOf(finding.kind);
  return Format("{} [{}]", Line(finding.what, NameOf(info.severity)), info.name);
}

std::string Callers(const std::vector<SourcePlace>& stack, size_t limit) {
  std::string text;
  for (size_t depth = 1; depth < std::min(stack.size(), limit + 1); ++depth) {
    const SourcePlace& place = stack[depth];
    if (place.line > 0 || stack[0].line == 0)
      text += Format("    called from {}{}{}\n", place, place.function.empty() ? "" : " in ", place.function);
  }
  return text;
}

std::string Counted(size_t count, const char* noun) {
  return Format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

Finding Unlisted(Kind kind) {
  return {kind,
          Format("more {}", InfoOf(kind).name),
          {Format("more findings, past the limit of {}", kMaxFindings), {}},
          {},
          "",
          0};
}

std::string FullText(const Finding& finding) {
  const std::vector<SourcePlace>& stack = finding.what.stack;
  std::string text = Headline(finding) + "\n" + Callers(stack, 3);
  // The innermost place is often in a wrapper that the whole program shares.
  for (const Remark& note : finding.notes) text += Line(note, "note") + "\n" + Callers(note.stack, 1);
  if (!stack.empty() && stack[0].line == 0) {
    text += Format("foothill: note: that is in {}; source lines need -g1\n",
                   stack[0].function.empty() ? "a function without a name" : stack[0].function);
  }
  if (!finding.fix.empty()) text += Format("    fix: {}\n", finding.fix);
  return text;
}

std::string Summary(std::span<const Finding> findings) {
  const auto count = [&](Severity severity) {
    return static_cast<size_t>(std::ranges::count(
        findings, severity, [](const Finding& each) { return InfoOf(each.kind).severity; }));
  };
  const size_t notes = count(Severity::kNote);
  std::string text = Format("foothill check: {} and {}{}\n", Counted(count(Severity::kError), "error"),
                            Counted(count(Severity::kWarning), "warning"),
                            notes > 0 ? Format("; {} not fully checked", Counted(notes, "place")) : "");
  for (const Finding& finding : findings) text += Format("  {}x {}\n", finding.count, Headline(finding));
  return text;
}

bool AnyFails(std::span<const Finding> findings, bool is_strict) {
  return std::ranges::any_of(findings, [&](const Finding& each) {
    return InfoOf(each.kind).severity >= (is_strict ? Severity::kWarning : Severity::kError);
  });
}

}  // namespace foothill::check
