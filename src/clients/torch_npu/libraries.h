#pragma once

#include <link.h>

#include <string>
#include <string_view>
#include <utility>

namespace foothill {

// The path of the library with this file name that is loaded or being loaded, or "". dlopen would run the
// constructors of one that is being loaded.
inline std::string PathOfLoaded(std::string_view name) {
  std::pair<std::string_view, std::string> search = {name, ""};
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t /*size*/, void* state) {
        auto& [wanted, found] = *static_cast<decltype(search)*>(state);
        const std::string_view path = library->dlpi_name;
        if (path.substr(path.rfind('/') + 1) == wanted) found = path;
        return 0;
      },
      &search);
  return search.second;
}

}  // namespace foothill
