// The chip, for an op_api that chooses its kernel by it.
#pragma once

#include "../tiling/platform/platform_ascendc.h"

namespace op {

using SocVersion = platform_ascendc::SocVersion;

class PlatformInfo {
 public:
  SocVersion GetSocVersion() const { return ::foothill::abi::CurrentPlatform().soc; }
  uint32_t GetCubeCoreNum() const { return ::foothill::abi::CurrentPlatform().cube_cores; }
  uint32_t GetVectorCoreNum() const { return ::foothill::abi::CurrentPlatform().vector_cores; }
};

inline const PlatformInfo& GetCurrentPlatformInfo() {
  static constexpr PlatformInfo kPlatform;
  return kPlatform;
}

}  // namespace op
