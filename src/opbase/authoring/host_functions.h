// Running an operator's inference and tiling. A failure throws, with the lines that the operator logged.
#pragma once

#include "opbase/authoring/packages.h"

namespace foothill {

// The chip in use.
const fe::PlatFormInfos& CurrentPlatform();

// Sets the shapes and dtypes of the call's outputs. Where no function does, shapes become `unset` and dtypes
// stay as they are.
void Infer(const Definition& definition, abi::OperatorCall& call, const gert::Shape& unset = {});

abi::Tiling Tile(const AuthoredOperator& authored, abi::OperatorCall& call, fe::PlatFormInfos platform);

// Throws unless a kernel can be launched with it.
void CheckTiling(const std::string& type, const abi::Tiling& tiling);

}  // namespace foothill
