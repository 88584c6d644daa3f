// Tiling keys that stand for the template arguments of a kernel's entry. Host and kernel both include a
// header with
//
//   ASCENDC_TPL_ARGS_DECL(Add, ASCENDC_TPL_UINT_DECL(kTiles, ASCENDC_TPL_8_BW, ASCENDC_TPL_UI_LIST, 1, 8),
//   ...); ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(kTiles, ASCENDC_TPL_UI_LIST, 8), ...),
//   ...);
//
// The first declares the parameters in the entry's order, and the second the combinations that are built.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <initializer_list>

#include "../../../foothill/authoring/log.h"

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

// A list has values. The others start with the number of ranges, and have the two ends of each; then a mix
// has values.
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

// With the numbers of KernelMetaType.
#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_MIX_AIV_1_0 1
#define ASCENDC_TPL_AIC_ONLY 2
#define ASCENDC_TPL_MIX_AIC_1_0 3
#define ASCENDC_TPL_MIX_AIC_1_1 4
#define ASCENDC_TPL_MIX_AIC_1_2 5

// For parameters that are types, with the numbers of ge::DataType.
enum C_DataType : uint8_t {
  C_DT_FLOAT = 0,
  C_DT_FLOAT16 = 1,
  C_DT_INT8 = 2,
  C_DT_INT32 = 3,
  C_DT_UINT8 = 4,
  C_DT_INT16 = 6,
  C_DT_UINT16 = 7,
  C_DT_UINT32 = 8,
  C_DT_INT64 = 9,
  C_DT_UINT64 = 10,
  C_DT_BOOL = 12,
  C_DT_BF16 = 27
};

namespace foothill::abi {

// The values that one template parameter may have.
struct TemplateValues {
  constexpr uint64_t RangeCount() const {
    return form == ASCENDC_TPL_UI_LIST || numbers.size() == 0 ? 0 : numbers.begin()[0];
  }
  constexpr size_t FirstListed() const { return form == ASCENDC_TPL_UI_LIST ? 0 : 1 + 2 * RangeCount(); }
  constexpr uint64_t SizeOfRange(size_t range) const {
    return numbers.begin()[2 + 2 * range] + 1 - numbers.begin()[1 + 2 * range];
  }

  constexpr uint64_t size() const {
    uint64_t count = numbers.size() - FirstListed();
    for (size_t range = 0; range < RangeCount(); ++range) count += SizeOfRange(range);
    return count;
  }

  constexpr uint64_t operator[](uint64_t index) const {
    for (size_t range = 0; range < RangeCount(); index -= SizeOfRange(range++)) {
      if (index < SizeOfRange(range)) return numbers.begin()[1 + 2 * range] + index;
    }
    return numbers.begin()[FirstListed() + index];
  }

  // A plain aggregate: g++ 12 cannot make constant nested lists of anything that has a constructor.
  const char* name;  // empty for what is no parameter
  int form;
  std::initializer_list<uint64_t> numbers;
  int bits;
  bool is_numbered;  // the key has the position of the value, and not the value
};

// `foothill cc` looks for this name.
constexpr uint64_t KernelTypeOfSelection(uint64_t type) { return type; }

using TemplateList = std::initializer_list<TemplateValues>;

inline constexpr uint64_t kNoTemplateKey = UINT64_MAX;

// The first parameter has the lowest bits. `value_of` takes a parameter's position. With a value that is not
// declared or does not fit, there is no key, and `bad` gets that position.
template <class ValueOf>
constexpr uint64_t TemplateKey(TemplateList declared, const ValueOf& value_of, size_t& bad) {
  uint64_t key = 0;
  int shift = 0;
  for (bad = 0; bad < declared.size(); ++bad) {
    const TemplateValues& parameter = declared.begin()[bad];
    uint64_t index = 0;
    while (index < parameter.size() && parameter[index] != value_of(bad)) ++index;
    const uint64_t code = parameter.is_numbered ? index : value_of(bad);
    if (index == parameter.size() || parameter.bits > 63 || code >> parameter.bits != 0 ||
        shift + parameter.bits > 64)
      return kNoTemplateKey;
    key |= code << shift;
    shift += parameter.bits;
  }
  return key;
}

template <class... Values>
uint64_t TemplateKeyOf(const char* type, TemplateList declared, Values... given) {
  const uint64_t values[] = {static_cast<uint64_t>(given)...};
  if (sizeof...(given) != declared.size()) {
    FOOTHILL_LOG(kError, type, "GET_TPL_TILING_KEY has %zu arguments, but %zu parameters are declared",
                 sizeof...(given), declared.size());
    return kNoTemplateKey;
  }
  size_t bad = 0;
  const uint64_t key = TemplateKey(declared, [&](size_t index) { return values[index]; }, bad);
  if (bad < declared.size()) {
    FOOTHILL_LOG(kError, type,
                 "GET_TPL_TILING_KEY has %llu for %s, which is not among its declared values, or does not "
                 "fit its bits",
                 static_cast<unsigned long long>(values[bad]), declared.begin()[bad].name);
  }
  return key;
}

}  // namespace foothill::abi

#define ASCENDC_TPL_ARGS_DECL(type, ...)                                        \
  [[maybe_unused]] static constexpr const char* kFoothillTemplateOwner = #type; \
  [[maybe_unused]] static constexpr ::foothill::abi::TemplateList kFoothillTemplateParameters = {__VA_ARGS__}
// clang-format off
#define ASCENDC_TPL_UINT_DECL(name, bits, form, ...) {#name, form, {__VA_ARGS__}, bits, true}
#define ASCENDC_TPL_BOOL_DECL(name, ...) {#name, ASCENDC_TPL_UI_LIST, {__VA_ARGS__}, 1, false}
#define ASCENDC_TPL_DTYPE_DECL(name, ...) {#name, ASCENDC_TPL_UI_LIST, {__VA_ARGS__}, 8, false}
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_DATATYPE_DECL ASCENDC_TPL_DTYPE_DECL

#define ASCENDC_TPL_SEL(...)                                                             \
  [[maybe_unused]] static constexpr std::initializer_list<::foothill::abi::TemplateList> \
      kFoothillTemplateSelections = {__VA_ARGS__}
#define ASCENDC_TPL_ARGS_SEL(...) {__VA_ARGS__}
#define ASCENDC_TPL_UINT_SEL(name, form, ...) {#name, form, {__VA_ARGS__}, 0, false}
#define ASCENDC_TPL_BOOL_SEL(name, ...) {#name, ASCENDC_TPL_UI_LIST, {__VA_ARGS__}, 0, false}
#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_BOOL_SEL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_BOOL_SEL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_BOOL_SEL
// The cores of these combinations.
#define ASCENDC_TPL_KERNEL_TYPE_SEL(type) {"", ASCENDC_TPL_UI_LIST, {::foothill::abi::KernelTypeOfSelection(type)}, 0, false}
// These two change nothing here.
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) {"", ASCENDC_TPL_UI_LIST, {}, 0, false}
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) {"", ASCENDC_TPL_UI_LIST, {}, 0, false}
// clang-format on

// A value that is not declared is logged, and gives a key that no kernel has.
#define GET_TPL_TILING_KEY(...) \
  ::foothill::abi::TemplateKeyOf(kFoothillTemplateOwner, kFoothillTemplateParameters, __VA_ARGS__)
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
