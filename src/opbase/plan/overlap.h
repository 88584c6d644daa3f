// Which inputs a plan's writes could change too early. Those are copied first, so no operator deals with
// arguments that share memory.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/system/buffer.h"
#include "opbase/plan/plan.h"

namespace foothill {

// Within one step. Neither view is empty.
bool MustBeCopied(const View& input, Access access, const View& output, bool output_overlaps_itself);

// The operands, in order of address, that read an input after an earlier step may have written its memory.
// `views` has one for each of the plan's operands. It takes n log n time, and so may list a few too many.
std::vector<uint32_t> FindOverwrittenInputs(const Plan& plan, std::span<const View> views);

// Makes `input` show a copy of its values, which the result holds.
Buffer RedirectToCopy(View& input);

}  // namespace foothill
