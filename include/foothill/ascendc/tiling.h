// A kernel's side of tiling: the key, and the data. GET_TILING_DATA is in kernel_tiling/kernel_tiling.h.
#pragma once

#include <type_traits>

#include "abi.h"

namespace foothill::abi {

template <class Struct>
Struct TilingFrom(const void* tiling, size_t offset = 0) {
  static_assert(std::is_trivially_copyable_v<Struct>, "tiling data is copied as bytes");
  Struct value;
  ReadTiling(&value, tiling, offset, sizeof(Struct));
  return value;
}

}  // namespace foothill::abi

// A kernel that tests the key in #if or `if constexpr` is built once for each key, with TILING_KEY_VAR set.
#ifdef TILING_KEY_VAR
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#else
#define TILING_KEY_VAR (::foothill::abi::Registers("TILING_KEY_VAR").tiling_key)
#ifndef TILING_KEY_IS
#define TILING_KEY_IS(key) (::foothill::abi::IsTilingKey(key))
#endif
#endif

// Names a plain struct, which the host shares, as the one that GET_TILING_DATA reads in this scope.
#ifndef REGISTER_TILING_DEFAULT
#define REGISTER_TILING_DEFAULT(...) using FoothillTilingData [[maybe_unused]] = __VA_ARGS__
#endif

// It tells the vendor's build how large the data of some keys is. The kernel reads such a struct with
// GET_TILING_DATA_WITH_STRUCT.
#ifndef REGISTER_TILING_FOR_TILINGKEY
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) \
  static_assert(std::is_trivially_copyable_v<__VA_ARGS__>, "tiling data is copied as bytes")
#endif

#ifndef GET_TILING_DATA_WITH_STRUCT
#define GET_TILING_DATA_WITH_STRUCT(Struct, variable, tiling) \
  [[maybe_unused]] auto variable = ::foothill::abi::TilingFrom<Struct>(tiling);
#endif

#ifndef GET_TILING_DATA_MEMBER
#define GET_TILING_DATA_MEMBER(Struct, member, variable, tiling) \
  [[maybe_unused]] auto variable =                               \
      ::foothill::abi::TilingFrom<decltype(Struct::member)>(tiling, offsetof(Struct, member));
#endif
