// The aclnn header and functions that are generated for a definition.
#pragma once

#include <string>

#include "cli/package/source_scan.h"
#include "opbase/authoring/definition.h"

namespace foothill::cli {

struct EntrySources {
  std::string header_name;
  std::string header;
  std::string functions;  // for a file that includes foothill/authoring/entry.h
  std::vector<std::string> names;
};

// If the hand-written op_api has aclnn<Type> itself, or calls aclnnInner<Type>, the functions get that name.
EntrySources WriteEntries(const Definition& definition, const SourceScan& hand_written, bool runs_inference);

}  // namespace foothill::cli
