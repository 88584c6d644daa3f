// libascendcl: start-up, version, error text and number formats.
#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "acl/acl.h"
#include "base/settings.h"
#include "base/types/dtype.h"
#include "base/util/error.h"
#include "base/util/log.h"
#include "runtime/api/arguments.h"
#include "runtime/lifecycle.h"

using namespace foothill;

namespace {

// torch_npu chooses its calls by these. 9.2.0 is the newest toolkit that it tests for, and a driver
// before 25.0 keeps it from features that need a real one.
aclCANNPackageVersion VersionOf(bool is_driver) {
  if (is_driver) return {"24.1.0", "24", "1", "0", "", ""};
  return {"9.2.0", "9", "2", "0", "", ""};
}

}  // namespace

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

aclError aclsysGetCANNVersion(aclCANNPackageName name, aclCANNPackageVersion* version) {
  return ApiCall(__func__, [&] {
    CheckEnum("name", name, ACL_PKG_NAME_DRIVER, "aclCANNPackageName");
    *NotNull(version, "version") = VersionOf(name == ACL_PKG_NAME_DRIVER);
  });
}

// NOLINTNEXTLINE(readability-non-const-parameter): the vendor's signature
aclError aclsysGetVersionStr(char* pkgName, char* versionStr) {
  return ApiCall(__func__, [&] {
    const aclCANNPackageVersion version = VersionOf(Lowercase(NotNull(pkgName, "pkgName")) == "driver");
    std::memcpy(NotNull(versionStr, "versionStr"), version.version, std::strlen(version.version) + 1);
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

// For foothill/testing/device_tensor.h.
extern "C" ACL_FUNC_VISIBILITY void aclFoothillExpectRefusals(bool begins) {
  Publish(&CallObserver::OnRefusalsExpected, begins);
}
