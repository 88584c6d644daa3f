// What a tiling function may know about the chip that FOOTHILL_SOC chose.
#pragma once

#include <cstdint>

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

enum class SocVersion {
  ASCEND910,
  ASCEND910B,
  ASCEND310P,
  ASCEND310B,
  ASCEND910_93,
  ASCEND950,
  RESERVED_VERSION = 99999
};

}  // namespace platform_ascendc

namespace fe {

struct PlatFormInfos {
  uint32_t GetCoreNum() const { return vector_cores; }

  platform_ascendc::SocVersion soc;
  uint32_t cube_cores;
  uint32_t vector_cores;
  uint64_t memory_bytes[static_cast<int>(platform_ascendc::CoreMemType::RESERVED)];
};

}  // namespace fe

namespace foothill::abi {

__attribute__((visibility("default"))) const fe::PlatFormInfos& CurrentPlatform();

}  // namespace foothill::abi

namespace platform_ascendc {

class PlatformAscendC {
 public:
  explicit PlatformAscendC(const fe::PlatFormInfos* platform)
      : platform_(platform != nullptr ? *platform : ::foothill::abi::CurrentPlatform()) {}

  uint32_t GetCoreNum() const { return platform_.vector_cores; }
  uint32_t GetCoreNumAiv() const { return platform_.vector_cores; }
  uint32_t GetCoreNumAic() const { return platform_.cube_cores; }

  void GetCoreMemSize(CoreMemType memory, uint64_t& bytes) const {
    bytes = memory < CoreMemType::RESERVED ? platform_.memory_bytes[static_cast<int>(memory)] : 0;
  }

  // The library's part of a workspace, which GetUserWorkspace skips.
  uint32_t GetLibApiWorkSpaceSize() const { return uint32_t{16} << 20; }

  // The block count that gives `slices` pieces of work to vector cores that come in groups with a cube core.
  uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
    if (cube_cores == 0 || vector_cores < cube_cores) return slices;
    const uint32_t group = vector_cores / cube_cores;
    return slices / group + (slices % group != 0 ? 1 : 0);
  }

  // Both kinds of Atlas A2 answer ASCEND910B.
  SocVersion GetSocVersion() const {
    return platform_.soc == SocVersion::ASCEND910_93 ? SocVersion::ASCEND910B : platform_.soc;
  }

 private:
  fe::PlatFormInfos platform_;
};

// For tiling code that runs outside an operator, ahead of a direct launch.
class PlatformAscendCManager {
 public:
  static PlatformAscendC* GetInstance(const char* /*soc_version*/ = nullptr) {
    static PlatformAscendC platform(nullptr);
    return &platform;
  }
};

}  // namespace platform_ascendc
