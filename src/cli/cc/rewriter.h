#pragma once

#include "cli/cc/tokens.h"

namespace foothill::cli {

// Edits what only the vendor's compiler accepts into C++: kernel<<<grid>>>(arguments), `[aicore]` and
// `__global__`. A malformed launch throws an Error with its file and line.
void RewriteExtensions(Tokens& tokens);

// Starts each kernel with the call of foothill/ascendc/auto_sync.h.
void TurnAutoSyncOff(Tokens& tokens);

// For one compilation that serves both kinds of core, where `if constexpr` cannot tell them apart.
void TestCoreTypeAtRunTime(Tokens& tokens);

}  // namespace foothill::cli
