#include "base/system/files.h"

#include <link.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "base/util/error.h"

namespace foothill {

std::string ReadFile(const std::filesystem::path& path, uint64_t limit) {
  std::ifstream file(path, std::ios::binary);
  std::error_code has_no_size;
  const uintmax_t size = std::filesystem::file_size(path, has_no_size);
  const bool is_too_large = !has_no_size && size > limit;
  std::string text;
  for (std::array<char, 16384> chunk; file && !is_too_large && text.size() <= limit;)
    text.append(chunk.data(), file.read(chunk.data(), chunk.size()).gcount());
  if (!file.is_open() || file.bad()) Fail(ACL_ERROR_INVALID_FILE, "cannot read \"{}\"", path.string());
  if (is_too_large || text.size() > limit)
    Fail(ACL_ERROR_INVALID_FILE, "\"{}\" is larger than {}, the limit for such a file", path.string(),
         SizeText(limit));
  return text;
}

void WriteIfChanged(const std::filesystem::path& path, const std::string& text) {
  if (std::filesystem::exists(path) && ReadFile(path) == text) return;
  std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
  if (!(std::ofstream(path, std::ios::binary) << text << std::flush))
    Fail(ACL_ERROR_INVALID_FILE, "cannot write \"{}\": {}", path.string(),
         std::generic_category().message(errno));
}

void MakeExecutable(const std::filesystem::path& path) {
  using std::filesystem::perms;
  std::filesystem::permissions(path, perms::owner_exec | perms::group_exec | perms::others_exec,
                               std::filesystem::perm_options::add);
}

void CheckLibraryIsWhole(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  ElfW(Ehdr) header = {};
  file.read(reinterpret_cast<char*>(&header), sizeof(header));
  if (!file || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return;
  const uintmax_t size = std::filesystem::file_size(path);
  file.seekg(static_cast<std::streamoff>(header.e_phoff));
  for (int index = 0; index < header.e_phnum; ++index) {
    ElfW(Phdr) segment = {};
    if (!file.read(reinterpret_cast<char*>(&segment), sizeof(segment)) ||
        segment.p_offset + segment.p_filesz > size)
      Fail(ACL_ERROR_INVALID_FILE, "cannot load {}: the file is cut short, at {} bytes; build it again",
           path.string(), size);
  }
}

}  // namespace foothill
