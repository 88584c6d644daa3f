#pragma once

#include <string>

#include "../types.h"

namespace ge {

class TypeUtils {
 public:
  // "DT_FLOAT"
  static std::string DataTypeToSerialString(DataType dtype) { return ::foothill::abi::FactsOf(dtype).name; }

  // "ND"
  static std::string FormatToSerialString(Format format) {
    return ::foothill::abi::NameOf(format) + sizeof("FORMAT_") - 1;
  }

  // As GetSizeByDataType. False if the dtype has no size.
  static bool GetDataTypeLength(DataType dtype, uint32_t& length) {
    const int size = GetSizeByDataType(dtype);
    if (size > 0) length = static_cast<uint32_t>(size);
    return size > 0;
  }
};

}  // namespace ge
