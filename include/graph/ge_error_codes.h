// What inference and tiling functions return.
#pragma once

#include <cstdint>

namespace ge {

using graphStatus = uint32_t;

inline constexpr graphStatus GRAPH_SUCCESS = 0;
inline constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
inline constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;

}  // namespace ge
