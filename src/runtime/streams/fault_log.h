// Makes sure that a fault in queued work is seen, where the status of a sync is not enough.
#pragma once

#include "base/util/error.h"

namespace foothill {

// Prints a kernel's fault to standard error, and under torch_npu any other too, unless a checker reports it
// or it has been printed before.
void LogFault(const char* work, const Error& fault) noexcept;

// For a sync that is about to fail with this code.
void NoteFailedSync(aclError code);

// For a blocking copy. Under torch_npu, if this thread's last sync failed and nobody has asked why, it fails
// in the same way, once. That client copies even so, and then gives the text of the copy's error only.
void RepeatFailedSync();

}  // namespace foothill
