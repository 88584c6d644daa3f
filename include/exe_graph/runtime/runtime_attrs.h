// An operator's attributes, in the order of its definition.
#pragma once

#include "../../foothill/authoring/attribute.h"

namespace gert {

class RuntimeAttrs {
 public:
  using Attribute = ::foothill::abi::Attribute;

  size_t GetAttrNum() const { return values.size(); }

  // Null if there is no such attribute. Reading one as a type that it is not, which on a device gives
  // nonsense, fails the call.
  template <class T>
  const T* GetAttrPointer(size_t index) const {
    if (index >= values.size()) return nullptr;
    if (!CanRead(static_cast<const T*>(nullptr), values[index]) && misread < 0)
      misread = static_cast<int>(index);
    return static_cast<const T*>(values[index].Address());
  }

  const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
  const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
  const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
  const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
  const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
  }
  const TypedContinuousVector<float>* GetListFloat(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<float>>(index);
  }

  // For the library.
  std::vector<Attribute> values;
  mutable int misread = -1;

 private:
  using Kind = Attribute::Kind;

  template <class T>
  static bool CanRead(const T* /*type*/, const Attribute& value) {
    if constexpr (std::is_floating_point_v<T>) {
      return value.kind == Kind::kFloat && std::is_same_v<T, float>;
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      return value.kind == Kind::kInt || value.kind == Kind::kBool ||
             (value.kind == Kind::kString && sizeof(T) == 1);
    } else {
      return std::is_void_v<T> || (std::is_same_v<T, ContinuousVector> && value.IsList());
    }
  }

  template <class T>
  static bool CanRead(const TypedContinuousVector<T>* /*type*/, const Attribute& value) {
    if (std::is_floating_point_v<T>) return value.kind == Kind::kListFloat && sizeof(T) == sizeof(float);
    return value.kind == (sizeof(T) == 1 ? Kind::kListBool : Kind::kListInt) &&
           (sizeof(T) == 1 || sizeof(T) == 8);
  }
};

}  // namespace gert
