#pragma once

#include <algorithm>
#include <initializer_list>

#include "common_types.h"

namespace op {

template <class List = std::initializer_list<DataType>>
bool CheckType(DataType dtype, const List& allowed) {
  return std::find(std::begin(allowed), std::end(allowed), dtype) != std::end(allowed);
}

inline bool IsComplexType(DataType dtype) {
  return CheckType(dtype, {DT_COMPLEX32, DT_COMPLEX64, DT_COMPLEX128});
}
inline bool IsFloatingType(DataType dtype) {
  return CheckType(dtype, {DT_FLOAT, DT_FLOAT16, DT_BF16, DT_DOUBLE}) ||
         (dtype >= DT_HIFLOAT8 && dtype <= DT_FLOAT4_E1M2);
}
inline bool IsIntegralType(DataType dtype, bool includes_bool = false) {
  return CheckType(dtype,
                   {DT_INT8, DT_INT16, DT_INT32, DT_INT64, DT_UINT8, DT_UINT16, DT_UINT32, DT_UINT64}) ||
         (includes_bool && dtype == DT_BOOL);
}

// As ge::GetSizeByDataType, but 0 for a dtype with no size.
inline size_t TypeSize(DataType dtype) {
  return static_cast<size_t>(std::max(ge::GetSizeByDataType(dtype), 0));
}

// PyTorch's promote_types; DT_UNDEFINED where that has no answer.
__attribute__((visibility("default"))) DataType PromoteType(DataType a, DataType b);

// PyTorch's can_cast: never complex to real, float to integer, or anything else to bool.
inline bool CanCast(DataType from, DataType to) {
  const auto kind = [](DataType dtype) {
    return IsComplexType(dtype) ? 3 : IsFloatingType(dtype) ? 2 : dtype != DT_BOOL ? 1 : 0;
  };
  return kind(from) <= kind(to);
}

// "DT_FLOAT"
inline Text ToString(DataType dtype) { return {::foothill::abi::FactsOf(dtype).name}; }

// "[DT_FLOAT, DT_INT32]"
template <class List, class = std::enable_if_t<std::is_convertible_v<
                          decltype(*std::begin(std::declval<const List&>())), DataType>>>
Text ToString(const List& dtypes) {
  std::string text;
  for (const DataType dtype : dtypes) text += (text.empty() ? "" : ", ") + ToString(dtype);
  return "[" + text + "]";
}

}  // namespace op
