// Whole files. Both functions throw an Error that names the file.
#pragma once

#include <filesystem>
#include <string>

namespace foothill {

std::string ReadFile(const std::filesystem::path& path);

// Makes the folders too. An unchanged file keeps its time, so that what depends on it is not rebuilt.
void WriteIfChanged(const std::filesystem::path& path, const std::string& text);

}  // namespace foothill
