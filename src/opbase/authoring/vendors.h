// Where installed operator packages are.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace foothill {

// <opp>/vendors/config.ini, which need not exist.
struct VendorList {
  explicit VendorList(const std::filesystem::path& opp);

  std::string Text() const;

  std::filesystem::path file;
  std::vector<std::string> names;  // the first has priority
  std::string other_lines;
};

// Those of ASCEND_CUSTOM_OPP_PATH, and then the vendors of ASCEND_OPP_PATH, in the order that torch_npu
// tries.
std::vector<std::filesystem::path> InstalledPackages();

}  // namespace foothill
