// The first call that `foothill build` generates for a definition.
#pragma once

#include "foothill/authoring/entry.h"
#include "opbase/authoring/packages.h"
#include "opbase/recording.h"

namespace foothill {

// `arguments` has the address of each argument, of the C type of its EntryParameter.
void RecordEntry(Recording& recording, const AuthoredOperator& authored, const abi::Entry& entry,
                 const void* const* arguments);

// For a caller that has yet to make the outputs at the positions `wanted` among the arguments, and passes
// null for them. Throws unless the operator's inference gives each a shape.
std::vector<gert::Tensor> InferEntryOutputs(const AuthoredOperator& authored, uint32_t version,
                                            const void* const* arguments, const std::vector<int>& wanted);

}  // namespace foothill
