// libruntime, of which build scripts use one function.
#include <cstring>

#include "base/settings.h"
#include "base/util/error.h"

extern "C" ACL_FUNC_VISIBILITY int32_t rtGetSocVersion(char* name, uint32_t capacity) {
  using namespace foothill;
  return ApiCall("rtGetSocVersion", [&] {
    const char* chip = GetSettings().chip->name;
    const size_t size = std::strlen(chip) + 1;
    if (capacity < size)
      Fail(ACL_ERROR_RT_PARAM_INVALID, "maxLen is {}, but {} takes {} bytes", capacity, chip, size);
    std::memcpy(NotNull(name, "ver"), chip, size);
  });
}
