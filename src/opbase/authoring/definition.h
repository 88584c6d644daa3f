// An OpDef, checked and worked out for the chip in use.
#pragma once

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
    kTensorList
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

struct Definition {
  // Throws an Error that names `source_file` and says how to fix the definition.
  Definition(std::string type_name, std::string source_file, const ops::OpDef& written);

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
  size_t input_count;
  std::vector<ops::OpAttrDef> attributes;
  std::vector<Column> columns;
  std::vector<EntryParameter> parameters;
  abi::HostFunctions functions;
  std::vector<std::string> configs;
  std::map<std::string, std::string> settings;  // of ExtendCfgInfo
};

}  // namespace foothill
