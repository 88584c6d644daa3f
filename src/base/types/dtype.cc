#include "base/types/dtype.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/debug/dcheck.h"
#include "base/util/text.h"

namespace foothill {
namespace {

struct DTypeFacts {
  aclDataType number;
  const char* name;
  int bits;
};

constexpr DTypeFacts kFacts[] = {
    {ACL_FLOAT, "float32", 32},
    {ACL_FLOAT16, "float16", 16},
    {ACL_BF16, "bfloat16", 16},
    {ACL_DOUBLE, "float64", 64},
    {ACL_INT8, "int8", 8},
    {ACL_INT16, "int16", 16},
    {ACL_INT32, "int32", 32},
    {ACL_INT64, "int64", 64},
    {ACL_UINT8, "uint8", 8},
    {ACL_UINT16, "uint16", 16},
    {ACL_UINT32, "uint32", 32},
    {ACL_UINT64, "uint64", 64},
    {ACL_BOOL, "bool", 8},
    {ACL_COMPLEX64, "complex64", 64},
    {ACL_COMPLEX128, "complex128", 128},
    {ACL_COMPLEX32, "complex32", 32},
    {ACL_INT4, "int4", 4},
    {ACL_UINT1, "uint1", 1},
    {ACL_HIFLOAT8, "hifloat8", 8},
    {ACL_FLOAT8_E5M2, "float8_e5m2", 8},
    {ACL_FLOAT8_E4M3FN, "float8_e4m3fn", 8},
    {ACL_FLOAT8_E8M0, "float8_e8m0", 8},
    {ACL_FLOAT6_E3M2, "float6_e3m2", 6},
    {ACL_FLOAT6_E2M3, "float6_e2m3", 6},
    {ACL_FLOAT4_E2M1, "float4_e2m1", 4},
    {ACL_FLOAT4_E1M2, "float4_e1m2", 4},
    {ACL_STRING, "string", 0},
    {ACL_DT_UNDEFINED, "undefined", 0},
};

const DTypeFacts* FindFacts(DType dtype) {
  const auto* found = std::ranges::find(kFacts, static_cast<aclDataType>(dtype), &DTypeFacts::number);
  return found == std::end(kFacts) ? nullptr : found;
}

}  // namespace

int BitsOf(DType dtype) {
  static constexpr auto kBits = [] {
    std::array<uint8_t, 64> bits{};
    for (const DTypeFacts& facts : kFacts) {
      if (facts.bits > 0) bits.at(facts.number) = facts.bits;
    }
    return bits;
  }();
  const auto number = static_cast<size_t>(dtype);
  return number < kBits.size() ? kBits[number] : 0;
}

std::string ToText(DType dtype) {
  const DTypeFacts* facts = FindFacts(dtype);
  return facts != nullptr ? facts->name : Format("{} (no aclDataType)", static_cast<int>(dtype));
}

std::optional<DType> DTypeNamed(std::string_view name) {
  const DTypeFacts* facts = std::ranges::find(kFacts, name, &DTypeFacts::name);
  return facts != std::end(kFacts) ? std::optional(static_cast<DType>(facts->number)) : std::nullopt;
}

std::string ToText(DTypeSet dtypes) {
  std::vector<const char*> names;
  for (const DTypeFacts& facts : kFacts) {
    if (dtypes.Has(static_cast<DType>(facts.number))) names.push_back(facts.name);
  }
  return Join(names);
}

DType Promote(DType a, DType b) {
  FOOTHILL_DCHECK(a == b || (kArithmeticTypes.Has(a) && kArithmeticTypes.Has(b)));
  if (a == b) return a;
  if (KindOf(a) < KindOf(b)) std::swap(a, b);
  if (a == DType::kComplex64 && b == DType::kFloat64) return DType::kComplex128;
  if (KindOf(a) != KindOf(b)) return a;
  if (SizeOf(a) != SizeOf(b)) return SizeOf(a) > SizeOf(b) ? a : b;
  // float16 with bfloat16, or int8 with uint8: neither holds the other.
  return KindOf(a) == NumberKind::kFloat ? DType::kFloat32 : DType::kInt16;
}

}  // namespace foothill
