// Which compilations an operator's kernel needs, and what is generated for each.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/chip.h"
#include "cli/package/project.h"
#include "opbase/authoring/packages.h"

namespace foothill::cli {

struct KernelVariant {
  std::string label;    // "float16, key 2"; empty if there is just one
  std::string prelude;  // comes before the kernel's source
  std::string entry;    // and this after it
};

struct KernelSources {
  fs::path file;
  Paths inputs;  // it and its headers, also those of a cube half
  std::vector<KernelVariant> variants;
};

// Throws if two tiling classes have one name and different fields, since the linker would keep only one.
void CheckTilingClasses(const void* library);

// The simulated chip, unless the operator is defined only for others.
const Chip& ChipToBuildFor(const Definition& definition);

// A kernel is compiled once for each value of the dtypes, formats and key that its source depends on. Throws
// if the project has no entry for the operator.
KernelSources WriteKernelSources(const Project& project, const AuthoredOperator& authored);

}  // namespace foothill::cli
