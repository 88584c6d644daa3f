#pragma once

#include <string>

#include "hccl/network/engine.h"

namespace foothill::hccl {

// libfoothill_gloo, which is loaded at first use.
struct GlooModule {
  static const GlooModule& Get();

  decltype(&FoothillConnectGloo) connect = nullptr;
  std::string problem;  // why there is none, as a sentence with advice
};

}  // namespace foothill::hccl
