// What lets Python, or aclrtLaunchKernelWithConfig, launch a kernel whose parameters it has never seen. Not
// for kernels to use.
#pragma once

#include <array>
#include <cstring>
#include <utility>

#include "launch.h"

namespace foothill::abi {

struct ValueType {
  enum class Kind : uint8_t { kOther, kBool, kSigned, kUnsigned, kFloat, kBFloat };

  template <class T>
  static constexpr ValueType Of() {
    if constexpr (std::is_enum_v<T>) {
      return Of<std::underlying_type_t<T>>();
    } else if constexpr (std::is_integral_v<T>) {
      return {std::is_same_v<T, bool> ? Kind::kBool
              : std::is_signed_v<T>   ? Kind::kSigned
                                      : Kind::kUnsigned,
              sizeof(T)};
    } else if constexpr (kIsOneOf<T, float, double, half, bfloat16_t>) {
      return {std::is_same_v<T, bfloat16_t> ? Kind::kBFloat : Kind::kFloat, sizeof(T)};
    } else {
      return {Kind::kOther, 0};
    }
  }

  Kind kind;
  uint32_t size;
};

struct KernelParameter {
  template <class T>
  static constexpr KernelParameter Of() {
    return {std::is_pointer_v<T>, ValueType::Of<std::remove_cv_t<std::remove_pointer_t<T>>>(), sizeof(T)};
  }

  bool is_pointer;
  ValueType type;  // of the value, or of what it points to
  uint32_t size;
};

struct KernelDescription {
  uint32_t parameter_count;
  const KernelParameter* parameters;
  const char* const* names;
  // `values` has the address of the bytes of each argument. The result is an aclError.
  int (*launch)(const char* name, const Grid& grid, const void* const* values);
};

template <class T>
T FromBytes(const void* bytes) {
  alignas(T) char value[sizeof(T)];
  std::memcpy(value, bytes, sizeof(T));
  return *reinterpret_cast<T*>(value);
}

template <auto kKernel, class... Parameters, size_t... kIndex>
const KernelDescription* Describe(const char* const* names, std::index_sequence<kIndex...> /*indices*/) {
  static constexpr std::array<KernelParameter, sizeof...(Parameters)> kParameters = {
      KernelParameter::Of<Parameters>()...};
  static const KernelDescription description = {
      sizeof...(Parameters), kParameters.data(), names,
      [](const char* name, const Grid& grid, [[maybe_unused]] const void* const* values) {
        return LaunchWith(name, grid, kKernel, FromBytes<Parameters>(values[kIndex])...);
      }};
  return &description;
}

template <auto kKernel, class... Parameters>
const KernelDescription* Describe(const char* const* names, void (* /*kernel*/)(Parameters...)) {
  return Describe<kKernel, std::decay_t<Parameters>...>(names, std::index_sequence_for<Parameters...>());
}

template <auto kKernel>
const KernelDescription* DescribeKernel(const char* const* names) {
  return Describe<kKernel>(names, kKernel);
}

}  // namespace foothill::abi
