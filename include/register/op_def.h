// An operator's definition: its inputs, outputs and attributes, its functions, and the chips that it runs on.
// Data members are for the library.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "op_impl_registry.h"

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC };
enum class FollowType : uint8_t { ALL, DTYPE, FORMAT };
enum class DependScope : uint8_t { ALL, TILING };

enum class ScalarType : uint8_t {
  UINT64,
  INT64,
  UINT32,
  INT32,
  UINT16,
  INT16,
  UINT8,
  INT8,
  FLOAT32,
  FLOAT16
};

struct ScalarVar {
  ScalarVar() = default;
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  ScalarVar(ScalarType type, Number number) : scalar_type(type), value(number) {}

  ScalarType scalar_type = ScalarType::UINT64;
  long double value = 0;  // it holds any integer exactly
};

}  // namespace ops

namespace foothill::abi {

// What a definition says of a parameter beyond OpParamDef, whose layout is that of the first release.
struct ParameterTrait {
  enum class Kind : uint8_t {
    kScalar,
    kScalarList,
    kScalarDType,
    kScalarDTypeOf,
    kInitValues,
    kComputedShape
  };

  Kind kind;
  ge::DataType dtype = ge::DT_UNDEFINED;
  const char* input = nullptr;
  const ops::ScalarVar* values = nullptr;
  size_t value_count = 0;
};

// For the definition that this thread is making.
__attribute__((visibility("default"))) void AddTrait(const char* parameter,
                                                     const ParameterTrait& trait) noexcept;

}  // namespace foothill::abi

namespace ops {

// An input or output. The lists of DataType and Format run in parallel over all of them: column i is one
// combination that the operator takes. DataTypeList and FormatList combine with every column.
class OpParamDef {
 public:
  explicit OpParamDef(std::string parameter_name) : name(std::move(parameter_name)) {}

  // DYNAMIC is a list of tensors.
  OpParamDef& ParamType(Option value) { return Set(option, value); }
  OpParamDef& DataType(std::vector<ge::DataType> column) { return Set(dtypes, std::move(column)); }
  OpParamDef& Format(std::vector<ge::Format> column) { return Set(formats, std::move(column)); }
  OpParamDef& UnknownShapeFormat(std::vector<ge::Format> column) {
    return Set(unknown_shape_formats, std::move(column));
  }
  OpParamDef& DataTypeList(std::vector<ge::DataType> choices) {
    return Set(dtype_choices, std::move(choices));
  }
  OpParamDef& FormatList(std::vector<ge::Format> choices) { return Set(format_choices, std::move(choices)); }

  // Takes the dtype or format of that input.
  OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL) {
    if (what != FollowType::FORMAT) follows_dtype_of = input;
    if (what != FollowType::DTYPE) follows_format_of = input;
    return *this;
  }

  // A strided tensor is staged through a dense copy. With neither of these it is refused.
  OpParamDef& AutoContiguous() { return Set(is_made_contiguous, true); }
  // A strided tensor is passed as it is.
  OpParamDef& IgnoreContiguous() { return Set(ignores_strides, true); }

  // The caller passes a host array, whose values inference and tiling can read.
  OpParamDef& ValueDepend(Option /*need*/, DependScope /*scope*/ = DependScope::ALL) {
    return Set(is_on_host, true);
  }

  // The caller passes an aclScalar or an aclScalarList, and the kernel gets a tensor of its values.
  OpParamDef& Scalar() { return Add({Trait::Kind::kScalar}); }
  OpParamDef& ScalarList() { return Add({Trait::Kind::kScalarList}); }
  // Those are first converted to this dtype, or to that of this input.
  OpParamDef& To(ge::DataType dtype) { return Add({Trait::Kind::kScalarDType, dtype}); }
  OpParamDef& To(const char* input) { return Add({Trait::Kind::kScalarDTypeOf, ge::DT_UNDEFINED, input}); }

  // The output is filled before the kernel runs. A list has a value for each of its DataType.
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  OpParamDef& InitValue(Number value) {
    return InitValue(ScalarVar(ScalarType::UINT64, value));
  }
  OpParamDef& InitValue(const ScalarVar& value) { return InitValue(std::vector<ScalarVar>(1, value)); }
  OpParamDef& InitValue(const std::vector<ScalarVar>& values) {
    return Add({Trait::Kind::kInitValues, ge::DT_UNDEFINED, nullptr, values.data(), values.size()});
  }

  // The kernel says what shape the output has. It gets one more argument before its workspace, with 9
  // uint64_t for each such output: the rank, and then the extents.
  OpParamDef& OutputShapeDependOnCompute() { return Add({Trait::Kind::kComputedShape}); }

  // Only aclnn<Type>V<first> and later entries have this optional parameter.
  OpParamDef& Version(uint32_t first) { return Set(version, first); }
  OpParamDef& Comment(const char* /*text*/) { return *this; }

  std::string name;
  Option option = REQUIRED;
  std::vector<ge::DataType> dtypes;
  std::vector<ge::DataType> dtype_choices;
  std::vector<ge::Format> formats;
  std::vector<ge::Format> format_choices;
  std::vector<ge::Format> unknown_shape_formats;
  std::string follows_dtype_of;
  std::string follows_format_of;
  bool is_made_contiguous = false;
  bool ignores_strides = false;
  bool is_on_host = false;
  uint32_t version = 0;

 private:
  using Trait = ::foothill::abi::ParameterTrait;

  OpParamDef& Add(const Trait& trait) {
    ::foothill::abi::AddTrait(name.c_str(), trait);
    return *this;
  }

  template <class T>
  OpParamDef& Set(T& member, T value) {
    member = std::move(value);
    return *this;
  }
};

// An attribute. The method that gives its type takes its default.
class OpAttrDef {
 public:
  explicit OpAttrDef(std::string attribute_name) : name(std::move(attribute_name)) {}

  OpAttrDef& AttrType(Option need) {
    option = need;
    return *this;
  }
  OpAttrDef& Int(int64_t value = 0) { return Default(value); }
  OpAttrDef& Float(float value = 0) { return Default(value); }
  OpAttrDef& Bool(bool value = false) { return Default(value); }
  OpAttrDef& String(const char* value = "") { return Default(value); }
  OpAttrDef& ListInt(const std::vector<int64_t>& values = {}) { return Default(values); }
  OpAttrDef& ListFloat(const std::vector<float>& values = {}) { return Default(values); }
  OpAttrDef& ListBool(const std::vector<bool>& values = {}) { return Default(values); }
  OpAttrDef& Version(uint32_t first) {
    version = first;
    return *this;
  }
  OpAttrDef& Comment(const char* /*text*/) { return *this; }

  std::string name;
  Option option = REQUIRED;
  ::foothill::abi::Attribute default_value;
  uint32_t version = 0;

 private:
  OpAttrDef& Default(::foothill::abi::Attribute value) {
    default_value = std::move(value);
    return *this;
  }
};

// Each call gives the one of that name, and adds it if it is new.
class OpParamList {
 public:
  OpParamDef& Input(const char* name) { return Named(inputs, name); }
  OpParamDef& Output(const char* name) { return Named(outputs, name); }

  std::deque<OpParamDef> inputs;
  std::deque<OpParamDef> outputs;

 protected:
  template <class Definition>
  static Definition& Named(std::deque<Definition>& all, const char* name) {
    for (Definition& each : all) {
      if (each.name == name) return each;
    }
    return all.emplace_back(name);
  }
};

// For one chip, its Input and Output replace those of the definition.
class OpAICoreConfig : public OpParamList {
 public:
  OpAICoreConfig() = default;
  explicit OpAICoreConfig(const char* /*soc*/) {}

  // "opFile.value" names the kernel's file and "opInterface.value" its entry. Other keys change nothing.
  OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value) {
    settings[key] = value;
    return *this;
  }

  // These steer the vendor's graph compiler, and change nothing here.
  OpAICoreConfig& DynamicCompileStaticFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& DynamicFormatFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& DynamicRankSupportFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& DynamicShapeSupportFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& NeedCheckSupportFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& PrecisionReduceFlag(bool /*flag*/) { return *this; }

  std::map<std::string, std::string> settings;
};

class OpAICoreDef {
 public:
  OpAICoreDef& SetTiling(ge::graphStatus (*function)(gert::TilingContext*)) {
    tile = function;
    return *this;
  }

  // `soc` is "ascend910b", "ascend910_93", "ascend910" or "ascend310p". Others are kept and never match.
  OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config = {}) {
    configs.insert_or_assign(soc, config);
    return *this;
  }

  ge::graphStatus (*tile)(gert::TilingContext*) = nullptr;
  std::map<std::string, OpAICoreConfig> configs;
};

class OpDef : public OpParamList {
 public:
  explicit OpDef(const char* /*type*/) {}

  OpAttrDef& Attr(const char* name) { return Named(attributes, name); }
  OpAICoreDef& AICore() { return ai_core; }

  OpDef& SetInferShape(ge::graphStatus (*function)(gert::InferShapeContext*)) {
    functions.infer_shape = function;
    return *this;
  }
  OpDef& SetInferDataType(ge::graphStatus (*function)(gert::InferDataTypeContext*)) {
    functions.infer_dtype = function;
    return *this;
  }

  std::deque<OpAttrDef> attributes;
  OpAICoreDef ai_core;
  ::foothill::abi::HostFunctions functions;
};

}  // namespace ops
