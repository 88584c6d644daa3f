// Where checkers send what they find. It filters, folds repeats, and prints.
#pragma once

#include <string>
#include <vector>

#include "base/debug/call_site.h"
#include "base/util/function_ref.h"
#include "check/report/kinds.h"

namespace foothill::check {

struct Note {
  const CallSite* site;  // may be null
  std::string text;      // the note is left out if this is empty
};

struct Description {
  std::string text;
  std::vector<Note> notes{};
  std::string fix{};  // instead of the kind's usual one
};

// Reads the settings, and throws if one is bad.
void StartReporter();

bool IsEnabled(Kind kind);

// `other` is the second party, or null. `describe` runs only for the first finding of these sites.
void Report(Kind kind, const CallSite& site, const CallSite* other, FunctionRef<Description()> describe);

// Says in the summary that a checker has met a limit at this call. `what` is a sentence on what it leaves
// out.
void ReportUnchecked(const CallSite& site, const char* what);

// Prints the summary, and returns whether this process must fail. Under `foothill check`, that does both.
bool FinishReporter();

}  // namespace foothill::check
