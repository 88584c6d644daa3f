// Which pageable host memory queued work has yet to write. An asynchronous copy reads such a source at once,
// and so must know when that would be too early.
#pragma once

#include <memory>

#include "base/view.h"

namespace foothill {

// Queued work holds the result until it is done. Null if the memory is not pageable.
std::shared_ptr<void> AnnounceWrite(ByteRange bytes);

bool IsWritePending(ByteRange bytes);

}  // namespace foothill
