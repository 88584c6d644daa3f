// The first call that `foothill build` generates for a definition.
#pragma once

#include "foothill/authoring/entry.h"
#include "opbase/authoring/packages.h"
#include "opbase/recording.h"

namespace foothill {

// `arguments` has the address of each argument, of the C type of its EntryParameter.
void RecordEntry(Recording& recording, const AuthoredOperator& authored, const abi::Entry& entry,
                 const void* const* arguments);

}  // namespace foothill
