// A package as one file that installs itself: a shell script that calls `foothill install`, a line of JSON,
// and the bytes of the files.
#pragma once

#include <filesystem>
#include <string>

#include "cli/package/package_folder.h"

namespace foothill::cli {

// Throws unless it can name a folder and a library.
void CheckVendorName(const std::string& vendor);

// Throws if something is there that is no installer of ours.
void CheckInstallerPath(const fs::path& path);

void WriteInstaller(const fs::path& path, const std::string& vendor, const PackageContents& package);

}  // namespace foothill::cli
