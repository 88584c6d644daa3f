// Any text is either refused, or rewritten with every line where it was and without growing out of bounds.
#include "cli/cc/rewriter.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "base/util/error.h"
#include "cli/cc/core_kinds.h"
#include "cli/cc/dialect.h"
#include "cli/cc/launchers.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  using namespace foothill::cli;
  const std::string_view source(reinterpret_cast<const char*>(data), size);
  Tokens tokens(source);
  if (tokens.Edited() != source) std::abort();
  const std::vector<Declaration> declarations = DeclarationsIn(tokens);
  CoreKinds kinds;
  kinds.Add(tokens, declarations);
  RewriteDialect(tokens, declarations);
  if (size % 3 == 0) kinds.Declare(tokens, true);
  if (size % 3 == 1) kinds.LinkVectorHalf(tokens, "twin_");
  if (size % 3 == 2) kinds.LinkCubeHalf(tokens, "twin_");
  RewriteExtensions(tokens);
  TurnAutoSyncOff(tokens);
  if (size % 2 == 0) {
    AddLaunchers(tokens);
  } else {
    AddDescriptions(tokens, 0);
  }
  const std::string edited = tokens.Edited();
  if (std::ranges::count(edited, '\n') != std::ranges::count(source, '\n') || edited.size() > 100 * size)
    std::abort();
  return 0;
} catch (const foothill::Error&) {
  return 0;
}
