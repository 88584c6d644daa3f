#pragma once

#include <memory>

#include "hccl/network/engine.h"
#include "hccl/network/mesh.h"

namespace foothill::hccl {

// Returns once every rank has connected its engine, since one that left sooner would break the others'
// connections. The module must have been loaded.
std::unique_ptr<Engine> ConnectEngine(const std::shared_ptr<Mesh>& mesh, const Application& own);

}  // namespace foothill::hccl
