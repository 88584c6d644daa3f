// Element types: their sizes, names, C++ types and promotion.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "acl/acl_base.h"
#include "base/types/numbers.h"

namespace foothill {

// Has the numbers of aclDataType, so it can hold any value that a caller passes. Only the types that
// operators compute with have a name here.
enum class DType : int32_t {
  kFloat32 = ACL_FLOAT,
  kFloat16 = ACL_FLOAT16,
  kBFloat16 = ACL_BF16,
  kFloat64 = ACL_DOUBLE,
  kInt8 = ACL_INT8,
  kInt16 = ACL_INT16,
  kInt32 = ACL_INT32,
  kInt64 = ACL_INT64,
  kUInt8 = ACL_UINT8,
  kUInt16 = ACL_UINT16,
  kUInt32 = ACL_UINT32,
  kUInt64 = ACL_UINT64,
  kBool = ACL_BOOL,
  kComplex64 = ACL_COMPLEX64,
  kComplex128 = ACL_COMPLEX128,
};

// Two parallel lists.
using ElementTypes = std::tuple<float, Float16, BFloat16, double, int8_t, int16_t, int32_t, int64_t, uint8_t,
                                uint16_t, uint32_t, uint64_t, Bool, Complex<float>, Complex<double>>;
inline constexpr std::array kElementDTypes = {
    DType::kFloat32, DType::kFloat16, DType::kBFloat16, DType::kFloat64,   DType::kInt8,
    DType::kInt16,   DType::kInt32,   DType::kInt64,    DType::kUInt8,     DType::kUInt16,
    DType::kUInt32,  DType::kUInt64,  DType::kBool,     DType::kComplex64, DType::kComplex128};

// Calls visit.operator()<T>(dtype) for each element type.
template <class Visit>
constexpr void ForEachElementType(const Visit& visit) {
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    (visit.template operator()<std::tuple_element_t<kIndex, ElementTypes>>(kElementDTypes[kIndex]), ...);
  }(std::make_index_sequence<kElementDTypes.size()>());
}

template <class T>
inline constexpr DType kDTypeOf = [] {
  DType found{};
  ForEachElementType([&]<class Each>(DType dtype) { found = std::is_same_v<Each, T> ? dtype : found; });
  return found;
}();

// A table with an entry for each element type, indexed by DType.
template <class Entry>
class PerDType {
 public:
  constexpr Entry& operator[](DType dtype) { return entries_[static_cast<size_t>(dtype)]; }
  constexpr const Entry& operator[](DType dtype) const { return entries_[static_cast<size_t>(dtype)]; }

 private:
  std::array<Entry, ACL_BF16 + 1> entries_{};
};

inline constexpr int64_t kMaxElementSize = 16;
inline constexpr auto kElementSizes = [] {
  PerDType<uint8_t> sizes;
  ForEachElementType([&]<class T>(DType dtype) { sizes[dtype] = sizeof(T); });
  return sizes;
}();

// Bytes per element of one of the named types.
constexpr int64_t SizeOf(DType dtype) { return kElementSizes[dtype]; }

// Bits per element of any value; 0 if it is no dtype or has no fixed size.
int BitsOf(DType dtype);

std::string ToText(DType dtype);
// Its inverse.
std::optional<DType> DTypeNamed(std::string_view name);

class DTypeSet {
 public:
  constexpr DTypeSet(std::initializer_list<DType> dtypes) {
    for (const DType dtype : dtypes) bits_ |= uint64_t{1} << static_cast<int>(dtype);
  }
  constexpr bool Has(DType dtype) const {
    const auto number = static_cast<uint32_t>(dtype);
    return number < 64 && ((bits_ >> number) & 1) != 0;
  }
  constexpr DTypeSet operator|(DTypeSet other) const {
    other.bits_ |= bits_;
    return other;
  }
  constexpr DTypeSet operator-(DTypeSet other) const {
    other.bits_ = bits_ & ~other.bits_;
    return other;
  }

  uint64_t bits_ = 0;  // public, so that a set can be a template argument
};

std::string ToText(DTypeSet dtypes);

inline constexpr DTypeSet kHalfTypes = {DType::kFloat16, DType::kBFloat16};
inline constexpr DTypeSet kFloatTypes = kHalfTypes | DTypeSet{DType::kFloat32, DType::kFloat64};
inline constexpr DTypeSet kComplexTypes = {DType::kComplex64, DType::kComplex128};
inline constexpr DTypeSet kIntegerTypes = {DType::kInt8, DType::kInt16, DType::kInt32, DType::kInt64,
                                           DType::kUInt8};
// Stored and converted, but as in PyTorch they take no part in arithmetic.
inline constexpr DTypeSet kWideUnsignedTypes = {DType::kUInt16, DType::kUInt32, DType::kUInt64};
inline constexpr DTypeSet kRealTypes = kFloatTypes | kIntegerTypes | DTypeSet{DType::kBool};
inline constexpr DTypeSet kArithmeticTypes = kRealTypes | kComplexTypes;
inline constexpr DTypeSet kAllTypes = kArithmeticTypes | kWideUnsignedTypes;

// Each kind can represent the values of those before it, give or take range and precision.
enum class NumberKind : uint8_t { kBool, kInteger, kFloat, kComplex };

constexpr NumberKind KindOf(DType dtype) {
  if (kFloatTypes.Has(dtype)) return NumberKind::kFloat;
  if (kComplexTypes.Has(dtype)) return NumberKind::kComplex;
  return dtype == DType::kBool ? NumberKind::kBool : NumberKind::kInteger;
}

// The run-time twin of Widened.
constexpr DType WidenedDType(DType dtype) { return kHalfTypes.Has(dtype) ? DType::kFloat32 : dtype; }

// PyTorch's promote_types, for two of kArithmeticTypes.
DType Promote(DType a, DType b);

}  // namespace foothill
