// Where each descriptor, executor, stream, event and graph was made and destroyed.
#pragma once

#include <vector>

#include "check/report/reporter.h"

namespace foothill::check {

// Nothing, for an address that never was a handle.
std::vector<Note> HistoryOfHandle(const void* handle);

}  // namespace foothill::check
