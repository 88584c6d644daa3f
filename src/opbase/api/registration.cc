// libnnopbase: what an operator's host code calls as it loads and runs.
#include <array>
#include <cstdarg>
#include <cstdio>

#include "base/util/log.h"
#include "opbase/api/authoring.h"
#include "opbase/authoring/host_functions.h"

namespace foothill::abi {

bool RegisterDefinition(const Package& package, const char* type, const char* file,
                        ops::OpDef (*define)(const char* type)) noexcept {
  Register(package, type, [&](AuthoredOperator& entry) {
    // OP_ADD in a header comes once for each file that includes it.
    (entry.define == nullptr || entry.file == file ? entry.file : entry.second_file) = file;
    entry.define = define;
  });
  return true;
}

void AddTrait(const char* parameter, const ParameterTrait& trait) noexcept {
  AddTraitToDefinition(parameter, trait);
}

bool RegisterFunctions(const Package& package, const char* type, const HostFunctions& functions) noexcept {
  Register(package, type, [&](AuthoredOperator& entry) { JoinFunctions(entry.functions, functions); });
  return true;
}

bool RegisterTiling(const Package& package, const char* owner,
                    void (*describe)(std::vector<TilingStruct>&)) noexcept {
  Register(package, owner, [&](AuthoredOperator& entry) { entry.describe_tiling = describe; });
  return true;
}

bool RegisterKernel(const Package& package, const KernelBuild& build) noexcept {
  Register(package, build.type, [&](AuthoredOperator& entry) { entry.kernels.push_back(build); });
  return true;
}

bool RegisterCpuKernel(const Package& package, const char* type, CpuKernelFunction run) noexcept {
  Register(package, type, [&](AuthoredOperator& entry) { entry.cpu_kernel = run; });
  return true;
}

const fe::PlatFormInfos& CurrentPlatform() {
  static constexpr fe::PlatFormInfos kNoChip = {platform_ascendc::SocVersion::RESERVED_VERSION, 0, 0, {}};
  const fe::PlatFormInfos* platform = Logged("PlatformAscendC", [] { return &foothill::CurrentPlatform(); });
  return platform != nullptr ? *platform : kNoChip;
}

void Log(LogLevel level, LogSubject subject, const char* file, int line, const char* format, ...) noexcept {
  if (level != LogLevel::kError && !IsLogPrinted(static_cast<int>(level))) return;
  std::array<char, 1024> text{};
  va_list values;
  va_start(values, format);
  std::vsnprintf(text.data(), text.size(), format, values);
  va_end(values);
  const std::string_view path = file;
  std::array<char, 256> place{};
  std::snprintf(place.data(), place.size(), "%s:%d", file + (path.rfind('/') + 1), line);
  WriteLog(level, subject, text.data(), place.data());
}

}  // namespace foothill::abi
