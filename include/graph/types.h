// Dtypes and formats as an operator's host code names them. The numbers are those of aclDataType and
// aclFormat.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../acl/acl_base.h"
#include "ge_error_codes.h"

// X(name, number, bits per element)
#define FOOTHILL_GE_DTYPES(X)               \
  X(DT_FLOAT, ACL_FLOAT, 32)                \
  X(DT_FLOAT16, ACL_FLOAT16, 16)            \
  X(DT_INT8, ACL_INT8, 8)                   \
  X(DT_INT32, ACL_INT32, 32)                \
  X(DT_UINT8, ACL_UINT8, 8)                 \
  X(DT_INT16, ACL_INT16, 16)                \
  X(DT_UINT16, ACL_UINT16, 16)              \
  X(DT_UINT32, ACL_UINT32, 32)              \
  X(DT_INT64, ACL_INT64, 64)                \
  X(DT_UINT64, ACL_UINT64, 64)              \
  X(DT_DOUBLE, ACL_DOUBLE, 64)              \
  X(DT_BOOL, ACL_BOOL, 8)                   \
  X(DT_STRING, ACL_STRING, 0)               \
  X(DT_COMPLEX64, ACL_COMPLEX64, 64)        \
  X(DT_COMPLEX128, ACL_COMPLEX128, 128)     \
  X(DT_BF16, ACL_BF16, 16)                  \
  X(DT_UNDEFINED, 28, 0)                    \
  X(DT_INT4, ACL_INT4, 4)                   \
  X(DT_UINT1, ACL_UINT1, 1)                 \
  X(DT_COMPLEX32, ACL_COMPLEX32, 32)        \
  X(DT_HIFLOAT8, ACL_HIFLOAT8, 8)           \
  X(DT_FLOAT8_E5M2, ACL_FLOAT8_E5M2, 8)     \
  X(DT_FLOAT8_E4M3FN, ACL_FLOAT8_E4M3FN, 8) \
  X(DT_FLOAT8_E8M0, ACL_FLOAT8_E8M0, 8)     \
  X(DT_FLOAT6_E3M2, ACL_FLOAT6_E3M2, 6)     \
  X(DT_FLOAT6_E2M3, ACL_FLOAT6_E2M3, 6)     \
  X(DT_FLOAT4_E2M1, ACL_FLOAT4_E2M1, 4)     \
  X(DT_FLOAT4_E1M2, ACL_FLOAT4_E1M2, 4)

// X(name, number)
#define FOOTHILL_GE_FORMATS(X)                  \
  X(FORMAT_NCHW, ACL_FORMAT_NCHW)               \
  X(FORMAT_NHWC, ACL_FORMAT_NHWC)               \
  X(FORMAT_ND, ACL_FORMAT_ND)                   \
  X(FORMAT_NC1HWC0, ACL_FORMAT_NC1HWC0)         \
  X(FORMAT_FRACTAL_Z, ACL_FORMAT_FRACTAL_Z)     \
  X(FORMAT_NC1HWC0_C04, ACL_FORMAT_NC1HWC0_C04) \
  X(FORMAT_HWCN, ACL_FORMAT_HWCN)               \
  X(FORMAT_NDHWC, ACL_FORMAT_NDHWC)             \
  X(FORMAT_FRACTAL_NZ, ACL_FORMAT_FRACTAL_NZ)   \
  X(FORMAT_NCDHW, ACL_FORMAT_NCDHW)             \
  X(FORMAT_NDC1HWC0, ACL_FORMAT_NDC1HWC0)       \
  X(FORMAT_FRACTAL_Z_3D, ACL_FRACTAL_Z_3D)      \
  X(FORMAT_NC, ACL_FORMAT_NC)                   \
  X(FORMAT_NCL, ACL_FORMAT_NCL)

namespace ge {

#define FOOTHILL_DTYPE(name, number, bits) name = number,
enum DataType : int32_t { FOOTHILL_GE_DTYPES(FOOTHILL_DTYPE) };
#undef FOOTHILL_DTYPE

#define FOOTHILL_FORMAT(name, number) name = number,
enum Format : int32_t { FOOTHILL_GE_FORMATS(FOOTHILL_FORMAT) };
#undef FOOTHILL_FORMAT

inline constexpr int64_t UNKNOWN_DIM = -1;
inline constexpr int64_t UNKNOWN_DIM_NUM = -2;
inline constexpr int32_t kDataTypeSizeBitOffset = 1000;

}  // namespace ge

namespace foothill::abi {

struct DTypeFacts {
  ge::DataType dtype;
  const char* name;
  int bits;
};

#define FOOTHILL_DTYPE(name, number, bits) {ge::name, #name, bits},
inline constexpr DTypeFacts kDTypeFacts[] = {FOOTHILL_GE_DTYPES(FOOTHILL_DTYPE)};
#undef FOOTHILL_DTYPE

constexpr DTypeFacts FactsOf(ge::DataType dtype) {
  for (const DTypeFacts& facts : kDTypeFacts) {
    if (facts.dtype == dtype) return facts;
  }
  return {dtype, "DT_UNDEFINED", 0};
}

// "FORMAT_ND"
constexpr const char* NameOf(ge::Format format) {
#define FOOTHILL_FORMAT(name, number) \
  if (format == ge::name) return #name;
  FOOTHILL_GE_FORMATS(FOOTHILL_FORMAT)
#undef FOOTHILL_FORMAT
  return "FORMAT_RESERVED";
}

// A layout in tiles, whose storage shape differs from the shape that callers see.
constexpr bool IsPrivate(ge::Format format) {
  return format != ge::FORMAT_ND && format != ge::FORMAT_NCHW && format != ge::FORMAT_NHWC &&
         format != ge::FORMAT_HWCN && format != ge::FORMAT_NDHWC && format != ge::FORMAT_NCDHW &&
         format != ge::FORMAT_NC && format != ge::FORMAT_NCL;
}

}  // namespace foothill::abi

namespace ge {

// Bytes; for a type of less than a byte, kDataTypeSizeBitOffset plus its bits; -1 if it has no size.
constexpr int GetSizeByDataType(DataType dtype) {
  const int bits = ::foothill::abi::FactsOf(dtype).bits;
  return bits == 0 ? -1 : bits % 8 == 0 ? bits / 8 : kDataTypeSizeBitOffset + bits;
}

// Rounded up to a byte; -1 for a negative count, a dtype with no size, or overflow.
constexpr int64_t GetSizeInBytes(int64_t count, DataType dtype) {
  const int bits = ::foothill::abi::FactsOf(dtype).bits;
  if (bits == 0 || count < 0 || count / 8 >= INT64_MAX / bits) return -1;
  return count / 8 * bits + (count % 8 * bits + 7) / 8;
}

constexpr int32_t GetPrimaryFormat(int32_t format) { return format & 0xFF; }

}  // namespace ge
