// libascendcl: start-up, version, error text and number formats.
#include <array>
#include <cstdarg>
#include <cstdio>

#include "acl/acl.h"
#include "base/settings.h"
#include "base/types/dtype.h"
#include "base/util/error.h"
#include "base/util/log.h"
#include "runtime/lifecycle.h"

using namespace foothill;

aclError aclInit(const char* configPath) {
  return ApiCall(__func__, [&] { Initialize(configPath); });
}

aclError aclFinalize() { return ApiCall(__func__, Finalize); }

aclError aclrtGetVersion(int32_t* majorVersion, int32_t* minorVersion, int32_t* patchVersion) {
  return ApiCall(__func__, [&] {
    NotNull(majorVersion, "majorVersion");
    NotNull(minorVersion, "minorVersion");
    NotNull(patchVersion, "patchVersion");
    *majorVersion = ACL_MAJOR_VERSION;
    *minorVersion = ACL_MINOR_VERSION;
    *patchVersion = ACL_PATCH_VERSION;
  });
}

const char* aclGetRecentErrMsg() { return TakeErrorText(); }

void aclAppLog(aclLogLevel logLevel, const char* func, const char* file, uint32_t line, const char* fmt,
               ...) {
  if (!IsLogPrinted(logLevel) || func == nullptr || file == nullptr || fmt == nullptr) return;
  std::array<char, 1024> text{};
  va_list values;
  va_start(values, fmt);
  std::vsnprintf(text.data(), text.size(), fmt, values);
  va_end(values);
  ApiCall(__func__,
          [&] { PrintLog(logLevel, Format("{}: {} [{}:{}]", func, Trim(text.data()), file, line)); });
}

const char* aclrtGetSocName() {
  const char* name = "";
  ApiCall(__func__, [&] { name = GetSettings().chip->name; });
  return name;
}

float aclFloat16ToFloat(aclFloat16 value) { return Float16{value}.Widen(); }

aclFloat16 aclFloatToFloat16(float value) { return Float16::From(value).bits; }

size_t aclDataTypeSize(aclDataType dataType) { return CeilDiv(BitsOf(static_cast<DType>(dataType)), 8); }
