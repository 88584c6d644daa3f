// Which pageable host memory queued work has yet to write. An asynchronous copy reads such a source at once,
// and so must know when that would be too early.
#pragma once

#include <memory>

#include "base/types/view.h"

namespace foothill {

// Queued work holds the result until it is done. Null if the memory is not pageable.
std::shared_ptr<void> AnnounceWrite(ByteRange bytes);

// The same for a kernel that was given host memory, and may write any of it.
std::shared_ptr<void> AnnounceAnyWrite();

bool IsWritePending(ByteRange bytes);

}  // namespace foothill
