// An OpDef, checked and worked out for the chip in use.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "register/op_def.h"

namespace foothill {

// The dtype and format of each input and then each output.
struct Column {
  std::vector<ge::DataType> dtypes;
  std::vector<ge::Format> formats;
};

// A parameter of the generated first call.
struct EntryParameter {
  // The attributes' kinds have the order of Attribute::Kind.
  enum class Kind : uint8_t {
    kTensor,
    kInt,
    kFloat,
    kBool,
    kString,
    kIntArray,
    kFloatArray,
    kBoolArray,
    kTensorList,
    kScalar,
    kScalarList
  };

  const char* CType() const;

  Kind kind;
  const char* name;
  // Which of the definition's tensors or attributes it gives, or -1. One that is changed in place gives two.
  int input = -1;
  int output = -1;
  int attribute = -1;
  bool may_be_null = false;
  uint32_t version = 0;
};

// What abi::AddTrait has said of a parameter.
struct ParameterTraits {
  std::optional<EntryParameter::Kind> scalar_kind;
  ge::DataType scalar_dtype = ge::DT_UNDEFINED;
  std::string scalar_dtype_of;
  std::vector<ops::ScalarVar> init_values;
  bool has_computed_shape = false;
};

void AddTraitToDefinition(const char* parameter, const abi::ParameterTrait& trait);

struct Definition {
  // Throws an Error that names `source_file` and says how to fix the definition.
  Definition(std::string type_name, std::string source_file, ops::OpDef (*define)(const char* type));

  bool HasComputedShapes() const { return std::ranges::any_of(traits, &ParameterTraits::has_computed_shape); }

  // What a call has for one tensor parameter; nothing where any will do.
  struct Given {
    ge::DataType dtype;
    ge::Format format;
  };
  // The first column that fits. With none it refuses the call, and lists them.
  const Column& ColumnFor(const std::vector<std::optional<Given>>& given) const;

  // Every attribute, each of its declared type. Those that are missing have their defaults.
  std::vector<abi::Attribute> CompletedAttributes(std::vector<abi::Attribute> given) const;

  std::string type;
  std::string file;
  std::vector<ops::OpParamDef> tensors;  // the inputs, and then the outputs
  std::vector<ParameterTraits> traits;   // of each of those
  size_t input_count;
  std::vector<ops::OpAttrDef> attributes;
  std::vector<Column> columns;
  std::vector<EntryParameter> parameters;
  abi::HostFunctions functions;
  std::vector<std::string> configs;
  std::map<std::string, std::string> settings;  // of ExtendCfgInfo
};

}  // namespace foothill
