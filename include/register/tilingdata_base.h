// The macros that define an operator's tiling data on the host:
//
//   BEGIN_TILING_DATA_DEF(AddTiling)
//   TILING_DATA_FIELD_DEF(uint32_t, length);
//   END_TILING_DATA_DEF;
//   REGISTER_TILING_DATA_CLASS(Add, AddTiling)
//
// The class has set_length(), get_length(), SaveToBuffer() and GetDataSize(). `foothill build` gives the
// kernel a plain struct of the same name and fields. Fields have their natural alignment, and the whole is
// padded to 8 bytes.
#pragma once

// Operators count on these being included.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "../exe_graph/runtime/tiling_data.h"
#include "../foothill/authoring/log.h"
#include "../foothill/authoring/package.h"
#include "../graph/types.h"
#include "../securec.h"

#pragma GCC visibility push(default)
namespace foothill::abi {

struct TilingStruct {
  struct Field {
    std::string type;  // as a kernel spells it
    std::string name;
    size_t count;  // of an array, else 0
  };

  std::string name;
  size_t size;
  std::vector<Field> fields;
};

// `describe` appends the class, after the classes that it contains. `owner` is "Type" or "Type_<key>".
bool RegisterTiling(const Package& package, const char* owner,
                    void (*describe)(std::vector<TilingStruct>&)) noexcept;

}  // namespace foothill::abi
#pragma GCC visibility pop

namespace foothill::abi {

template <int kIndex>
using FieldIndex = std::integral_constant<int, kIndex>;

template <class T, class = void>
inline constexpr bool kIsTilingClass = false;
template <class T>
inline constexpr bool kIsTilingClass<T, std::void_t<decltype(T::kFoothillFieldCount)>> = true;

// Calls visit(type, name, field) for each field.
template <class Class, class Visit, int... kIndex>
void ForEachField([[maybe_unused]] const Class& tiling, [[maybe_unused]] const Visit& visit,
                  std::integer_sequence<int, kIndex...> /*indices*/) {
  (tiling.FoothillVisit(visit, FieldIndex<kIndex>()), ...);
}

template <class Class, class Visit>
void ForEachField(const Class& tiling, const Visit& visit) {
  ForEachField(tiling, visit, std::make_integer_sequence<int, Class::kFoothillFieldCount>());
}

// The host's aliases and enumerations mean nothing to a kernel.
template <class T>
std::string KernelTypeName(const char* spelling) {
  if constexpr (std::is_enum_v<T>) {
    return KernelTypeName<std::underlying_type_t<T>>(spelling);
  } else if constexpr (kIsTilingClass<T>) {
    return T::kFoothillName;
  } else if constexpr (std::is_same_v<T, bool>) {
    return "bool";
  } else if constexpr (std::is_integral_v<T>) {
    return (std::is_signed_v<T> ? "int" : "uint") + std::to_string(8 * sizeof(T)) + "_t";
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == sizeof(float) ? "float" : "double";
  } else {
    return spelling;
  }
}

// Static, so that two classes of one name are each described, and `foothill build` can tell that they clash.
template <class Class>
static void DescribeTiling(std::vector<TilingStruct>& structs) {
  TilingStruct described = {Class::kFoothillName, sizeof(Class), {}};
  const std::vector<uint64_t> never_read(sizeof(Class) / 8);
  ForEachField(*reinterpret_cast<const Class*>(never_read.data()),
               [&](const char* type, const char* name, const auto& field) {
                 using Field = std::remove_cv_t<std::remove_reference_t<decltype(field)>>;
                 using Element = std::remove_cv_t<std::remove_extent_t<Field>>;
                 if constexpr (kIsTilingClass<Element>) DescribeTiling<Element>(structs);
                 described.fields.push_back({KernelTypeName<Element>(type), name, std::extent_v<Field>});
               });
  structs.push_back(std::move(described));
}

// Field by field, so that the padding stays as it is.
template <class T>
void CopyFields(char* out, const T& value) {
  if constexpr (kIsTilingClass<T>) {
    ForEachField(value, [&](const char* /*type*/, const char* /*name*/, const auto& field) {
      CopyFields(out + (reinterpret_cast<const char*>(&field) - reinterpret_cast<const char*>(&value)),
                 field);
    });
  } else {
    std::memcpy(out, &value, sizeof(value));
  }
}

// Operators do pass the object in place of its data. Writing there would destroy it.
template <class Class>
void SaveTiling(const Class& /*tiling*/, gert::TilingData* /*object*/, size_t /*capacity*/) {
  FOOTHILL_LOG(
      kError, Class::kFoothillName,
      "SaveToBuffer needs GetRawTilingData()->GetData(), not GetRawTilingData(), so nothing is saved");
}

template <class Class>
void SaveTiling(const Class& tiling, void* buffer, size_t capacity) {
  if (buffer == nullptr || capacity < sizeof(Class)) {
    return FOOTHILL_LOG(kError, Class::kFoothillName, "SaveToBuffer needs %zu bytes, but the buffer has %zu",
                        sizeof(Class), buffer == nullptr ? 0 : capacity);
  }
  std::memset(buffer, 0, sizeof(Class));
  CopyFields(static_cast<char*>(buffer), tiling);
}

}  // namespace foothill::abi

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BEGIN_TILING_DATA_DEF(Class)                                                              \
  class alignas(8) Class {                                                                        \
    static constexpr int kFoothillFirstField = __COUNTER__ + 1;                                   \
                                                                                                  \
   public:                                                                                        \
    static constexpr const char* kFoothillName = #Class;                                          \
    size_t GetDataSize() const { return sizeof(Class); }                                          \
    void SaveToBuffer(void* buffer, size_t capacity) const {                                      \
      ::foothill::abi::SaveTiling(*this, buffer, capacity);                                       \
    }                                                                                             \
    template <class Object, class = std::enable_if_t<std::is_same_v<Object, ::gert::TilingData>>> \
    void SaveToBuffer(Object* object, size_t capacity) const {                                    \
      ::foothill::abi::SaveTiling(*this, object, capacity);                                       \
    }

#define END_TILING_DATA_DEF                                                     \
  static constexpr int kFoothillFieldCount = __COUNTER__ - kFoothillFirstField; \
  }                                                                             \
  ;

#define FOOTHILL_TILING_FIELD(type, name, member)                                            \
  template <class Visit>                                                                     \
  void FoothillVisit(const Visit& foothill_visit,                                            \
                     ::foothill::abi::FieldIndex<__COUNTER__ - kFoothillFirstField>) const { \
    foothill_visit(type, name, member);                                                      \
  }

#define TILING_DATA_FIELD_DEF(Type, name)                            \
  Type name##_{};                                                    \
  void set_##name(Type foothill_value) { name##_ = foothill_value; } \
  Type get_##name() const { return name##_; }                        \
  FOOTHILL_TILING_FIELD(#Type, #name, name##_)

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                             \
  Type name##_[count]{};                                                                         \
  void set_##name(const Type* foothill_values) { std::copy_n(foothill_values, count, name##_); } \
  Type* get_##name() { return name##_; }                                                         \
  const Type* get_##name() const { return name##_; }                                             \
  FOOTHILL_TILING_FIELD(#Type, #name, name##_)

// The field is a public member of that name.
#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) \
  Type name{};                                   \
  FOOTHILL_TILING_FIELD(#Type, #name, name)
// NOLINTEND(bugprone-macro-parentheses)

// With Type_1001 for `Type`, the class serves that tiling key alone.
#define REGISTER_TILING_DATA_CLASS(Type, Class) \
  FOOTHILL_AT_LOAD =                            \
      ::foothill::abi::RegisterTiling(FOOTHILL_THIS_PACKAGE, #Type, ::foothill::abi::DescribeTiling<Class>);
