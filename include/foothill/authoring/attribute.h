// The value of one attribute of an operator.
#pragma once

#include <cstdint>
#include <cstring>
#include <iterator>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "../../exe_graph/runtime/continuous_vector.h"

namespace foothill::abi {

struct Attribute {
  enum class Kind : uint8_t { kNone, kInt, kFloat, kBool, kString, kListInt, kListFloat, kListBool };

  Attribute() = default;

  // Integers and enumerations are held as int64_t, and floats as float.
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>>>
  Attribute(T value) : kind(KindOf<T>(Kind::kInt, Kind::kFloat, Kind::kBool)) {
    const auto held = static_cast<Held<T>>(value);
    std::memcpy(&number, &held, sizeof(held));
  }

  Attribute(std::string value) : kind(Kind::kString), text(std::move(value)) {}
  Attribute(const char* value) : Attribute(value != nullptr ? Attribute(std::string(value)) : Attribute()) {}

  template <class T>
  Attribute(const std::vector<T>& values) : Attribute(values.begin(), values.size()) {}

  template <class Iterator, class T = typename std::iterator_traits<Iterator>::value_type>
  Attribute(Iterator first, size_t count)
      : kind(KindOf<T>(Kind::kListInt, Kind::kListFloat, Kind::kListBool)) {
    using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, Held<T>>;
    std::vector<Stored> held(count);
    for (Stored& value : held) value = static_cast<Stored>(*first++);
    list = gert::ContinuousVector(held.data(), held.size());
  }

  bool IsList() const { return kind >= Kind::kListInt; }

  // Of the number, the characters or the list.
  const void* Address() const {
    if (IsList()) return &list;
    return kind == Kind::kString ? static_cast<const void*>(text.c_str()) : &number;
  }

  // The method that declares such an attribute.
  static const char* NameOf(Kind of) {
    constexpr const char* kNames[] = {"missing", "Int",     "Float",     "Bool",
                                      "String",  "ListInt", "ListFloat", "ListBool"};
    return kNames[static_cast<int>(of)];
  }

  Kind kind = Kind::kNone;
  uint64_t number = 0;  // its low bytes, so that an Int can be read as any narrower integer
  std::string text;
  gert::ContinuousVector list;

 private:
  template <class T>
  using Held = std::conditional_t<std::is_same_v<T, bool>, bool,
                                  std::conditional_t<std::is_floating_point_v<T>, float, int64_t>>;

  template <class T>
  static constexpr Kind KindOf(Kind integer, Kind floating, Kind boolean) {
    return std::is_same_v<T, bool> ? boolean : std::is_floating_point_v<T> ? floating : integer;
  }
};

}  // namespace foothill::abi
