// Output that is in its file as soon as it is written, and stays whole among other threads and processes.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <string_view>

#include "base/util/error.h"

namespace foothill {

// It stays open for the life of the process. `variable` is the setting that named it.
inline int OpenForAppending(const std::string& path, const char* variable) {
  const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0) Fail(ACL_ERROR_INVALID_PARAM, "{} is {}, which cannot be written", variable, path);
  return file;
}

// What cannot be written is dropped: the program must go on.
inline void Append(int file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(file, text.data(), text.size());
    if (written < 0 && errno != EINTR) return;
    if (written > 0) text.remove_prefix(written);
  }
}

}  // namespace foothill
