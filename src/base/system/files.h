// Whole files. The functions that take a path throw an Error that names the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace foothill {

// A file that is to be parsed has a limit, in bytes. It may be a pipe.
std::string ReadFile(const std::filesystem::path& path, uint64_t limit = UINT64_MAX);

// Makes the folders too. An unchanged file keeps its time, so that what depends on it is not rebuilt.
void WriteIfChanged(const std::filesystem::path& path, const std::string& text);

// For everybody, beside the permissions that it has.
void MakeExecutable(const std::filesystem::path& path);

// The loader maps a shared library that was cut short, and the process then dies of SIGBUS. Anything else
// that is wrong with the file is left for the loader to say.
void CheckLibraryIsWhole(const std::filesystem::path& path);

}  // namespace foothill
