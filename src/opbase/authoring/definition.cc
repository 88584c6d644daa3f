#include "opbase/authoring/definition.h"

#include <algorithm>

#include "base/settings.h"
#include "base/util/names.h"

#include "opbase/recording.h"

namespace foothill {
namespace {

using abi::Attribute;

constexpr size_t kMaxColumns = 1024;
constexpr size_t kMaxListedColumns = 24;

// Of the definition that this thread is making, by name.
std::map<std::string, ParameterTraits>& GivenTraits() {
  thread_local std::map<std::string, ParameterTraits> traits;
  return traits;
}

template <class... Values>
[[noreturn]] void Reject(const Definition& definition, Pattern<sizeof...(Values)> pattern,
                         const Values&... values) {
  Fail(ACLNN_ERR_INNER, "{}: in the definition of {}, {}", definition.file, definition.type,
       Format(pattern, values...));
}

// A chip's config replaces the parameters that it names.
void AppendTensors(Definition& definition, const std::deque<ops::OpParamDef>& general,
                   const std::deque<ops::OpParamDef>& for_chip) {
  for (const ops::OpParamDef& special : for_chip) {
    if (std::ranges::count(general, special.name, &ops::OpParamDef::name) == 0)
      Reject(definition, "a config has the parameter \"{}\", which the operator lacks; declare it there too",
             special.name);
  }
  for (const ops::OpParamDef& tensor : general) {
    const auto special = std::ranges::find(for_chip, tensor.name, &ops::OpParamDef::name);
    definition.tensors.push_back(special != for_chip.end() ? *special : tensor);
  }
}

void CheckParameters(const Definition& definition) {
  const auto check_name = [&](const std::string& name) {
    if (!IsIdentifier(name))
      Reject(definition, "\"{}\" cannot name a parameter; use letters, digits and _, with no digit first",
             name);
  };
  if (definition.tensors.empty()) Reject(definition, "there is no tensor; add Input(...) and Output(...)");
  for (const ops::OpParamDef& tensor : definition.tensors) {
    check_name(tensor.name);
    if (tensor.dtypes.empty() && tensor.dtype_choices.empty() && tensor.follows_dtype_of.empty())
      Reject(definition, "\"{}\" has no dtypes; add .DataType({...})", tensor.name);
  }
  for (const ops::OpAttrDef& attribute : definition.attributes) {
    check_name(attribute.name);
    if (attribute.default_value.kind == Attribute::Kind::kNone)
      Reject(definition, "the attribute \"{}\" has no type; add .Int(), .Float() or another", attribute.name);
  }
}

// An input and an output may have one name.
ParameterTraits TraitsOf(const Definition& definition, size_t index) {
  const ops::OpParamDef& tensor = definition.tensors[index];
  ParameterTraits traits = GivenTraits()[tensor.name];
  const bool is_alone = std::ranges::count(definition.tensors, tensor.name, &ops::OpParamDef::name) == 1;
  const bool has_scalars = traits.scalar_kind.has_value();
  if (index < definition.input_count) {
    if (is_alone && (traits.has_computed_shape || !traits.init_values.empty()))
      Reject(definition, "\"{}\" is an input, so it cannot have InitValue or OutputShapeDependOnCompute",
             tensor.name);
    traits.has_computed_shape = false;
    traits.init_values.clear();
  } else if (has_scalars) {
    Reject(definition, "\"{}\" is an output, so it cannot be a Scalar or a ScalarList", tensor.name);
  }
  if (tensor.option == ops::DYNAMIC && (has_scalars || traits.has_computed_shape))
    Reject(definition, "\"{}\" is DYNAMIC, so it cannot be a Scalar, or have OutputShapeDependOnCompute",
           tensor.name);
  if (traits.init_values.size() > 1 && traits.init_values.size() != tensor.dtypes.size())
    Reject(definition, "\"{}\" has {} values in InitValue, but {} in DataType", tensor.name,
           traits.init_values.size(), tensor.dtypes.size());
  const auto inputs = std::span(definition.tensors).first(definition.input_count);
  if (!traits.scalar_dtype_of.empty() &&
      std::ranges::count(inputs, traits.scalar_dtype_of, &ops::OpParamDef::name) == 0)
    Reject(definition, "\"{}\" is converted To(\"{}\"), which is no input", tensor.name,
           traits.scalar_dtype_of);
  return traits;
}

size_t ParallelLength(const Definition& definition) {
  std::string first;
  size_t length = 0;
  for (const ops::OpParamDef& tensor : definition.tensors) {
    const std::pair<const char*, size_t> lists[] = {
        {"DataType", tensor.dtypes.size()},
        {"Format", tensor.formats.size()},
        {"UnknownShapeFormat", tensor.unknown_shape_formats.size()}};
    for (const auto& [method, size] : lists) {
      if (size == 0 || size == length) continue;
      const std::string list = Format("the {} list of \"{}\" has {}", method, tensor.name, size);
      if (length > 0) {
        Reject(definition,
               "the lists differ in length: {} entries, but {}. Entry i of every list makes one combination, "
               "so repeat entries until the lengths agree",
               first, list);
      }
      first = list;
      length = size;
    }
  }
  return std::max<size_t>(length, 1);
}

// Each column, once for each choice.
template <class Value>
void Combine(const Definition& definition, std::vector<Column>& columns, std::vector<Value> Column::* member,
             size_t tensor, const std::vector<Value>& choices) {
  if (choices.empty()) return;
  if (columns.size() * choices.size() > kMaxColumns)
    Reject(definition, "the lists make more than {} combinations; use DataType or Follow", kMaxColumns);
  std::vector<Column> combined;
  for (const Column& column : columns) {
    for (const Value choice : choices) (combined.emplace_back(column).*member)[tensor] = choice;
  }
  columns = std::move(combined);
}

template <class Value>
void Follow(const Definition& definition, std::vector<Column>& columns, std::vector<Value> Column::* member,
            size_t tensor, const std::string& leader) {
  if (leader.empty()) return;
  const size_t index =
      std::ranges::find(definition.tensors, leader, &ops::OpParamDef::name) - definition.tensors.begin();
  if (index >= std::min(tensor, definition.input_count)) {
    Reject(definition, "\"{}\" follows \"{}\", which is not an earlier input",
           definition.tensors[tensor].name, leader);
  }
  for (Column& column : columns) (column.*member)[tensor] = (column.*member)[index];
}

std::vector<Column> ColumnsOf(const Definition& definition) {
  std::vector<Column> columns(ParallelLength(definition));
  for (size_t index = 0; index < columns.size(); ++index) {
    for (const ops::OpParamDef& tensor : definition.tensors) {
      columns[index].dtypes.push_back(tensor.dtypes.empty() ? ge::DT_UNDEFINED : tensor.dtypes[index]);
      columns[index].formats.push_back(tensor.formats.empty() ? ge::FORMAT_ND : tensor.formats[index]);
    }
  }
  for (size_t index = 0; index < definition.tensors.size(); ++index) {
    const ops::OpParamDef& tensor = definition.tensors[index];
    Combine(definition, columns, &Column::dtypes, index, tensor.dtype_choices);
    Combine(definition, columns, &Column::formats, index, tensor.format_choices);
    Follow(definition, columns, &Column::dtypes, index, tensor.follows_dtype_of);
    Follow(definition, columns, &Column::formats, index, tensor.follows_format_of);
  }
  return columns;
}

EntryParameter::Kind KindOf(const Definition& definition, size_t index) {
  using Kind = EntryParameter::Kind;
  const ops::OpParamDef& tensor = definition.tensors[index];
  if (tensor.option == ops::DYNAMIC) return Kind::kTensorList;
  if (const auto kind = definition.traits[index].scalar_kind) return *kind;
  if (!tensor.is_on_host || index >= definition.input_count) return Kind::kTensor;
  const NumberKind number = KindOf(static_cast<DType>(definition.columns[0].dtypes[index]));
  return number == NumberKind::kBool    ? Kind::kBoolArray
         : number == NumberKind::kFloat ? Kind::kFloatArray
                                        : Kind::kIntArray;
}

std::vector<EntryParameter> ParametersOf(const Definition& definition) {
  const auto& tensors = definition.tensors;
  const auto inputs = static_cast<int>(definition.input_count);
  const auto namesake = [&](int index, int begin, int end) {
    while (begin < end && tensors[begin].name != tensors[index].name) ++begin;
    return begin < end ? begin : -1;
  };
  std::vector<EntryParameter> parameters;
  const auto add_tensor = [&](int input, int output, const std::string& name) {
    const int index = input >= 0 ? input : output;
    const bool is_optional = tensors[index].option == ops::OPTIONAL;
    parameters.push_back({KindOf(definition, index), Interned(name + (is_optional ? "Optional" : "")), input,
                          output, -1, is_optional, tensors[index].version});
  };
  for (int input = 0; input < inputs; ++input) {
    const int output = namesake(input, inputs, static_cast<int>(tensors.size()));
    add_tensor(input, output, CamelCase(tensors[input].name) + (output >= 0 ? "Ref" : ""));
  }
  for (int index = 0; const ops::OpAttrDef& attribute : definition.attributes) {
    parameters.push_back({static_cast<EntryParameter::Kind>(attribute.default_value.kind),
                          Interned(CamelCase(attribute.name)), -1, -1, index++,
                          attribute.option != ops::REQUIRED, attribute.version});
  }
  for (int output = inputs; output < std::ssize(tensors); ++output) {
    if (namesake(output, 0, inputs) >= 0) continue;
    add_tensor(-1, output,
               std::ssize(tensors) == inputs + 1 ? "out" : CamelCase(tensors[output].name) + "Out");
  }
  return parameters;
}

// The plain formats are labels on one layout, and ND stands for any of them.
bool FormatFits(ge::Format given, ge::Format declared) {
  return given == declared || (!abi::IsPrivate(given) && !abi::IsPrivate(declared) &&
                               (given == ge::FORMAT_ND || declared == ge::FORMAT_ND));
}

std::string TensorText(ge::DataType dtype, ge::Format format) {
  const std::string name = ToText(static_cast<DType>(dtype));
  return format == ge::FORMAT_ND ? name : Format("{} {}", name, NameOf(static_cast<aclFormat>(format)));
}

// Integers serve as floats and truth values, and the reverse for truth values, as they do in C++.
std::optional<Attribute> Converted(const Attribute& value, Attribute::Kind kind) {
  using Kind = Attribute::Kind;
  if (value.kind == kind) return value;
  if (value.kind != Kind::kInt && value.kind != Kind::kBool) return std::nullopt;
  const auto number = static_cast<int64_t>(value.number);
  if (kind == Kind::kFloat) return static_cast<float>(number);
  if (kind == Kind::kBool) return number != 0;
  return kind == Kind::kInt ? std::optional<Attribute>(number) : std::nullopt;
}

}  // namespace

const char* EntryParameter::CType() const {
  constexpr const char* kTypes[] = {"const aclTensor*",
                                    "int64_t",
                                    "double",
                                    "bool",
                                    "const char*",
                                    "const aclIntArray*",
                                    "const aclFloatArray*",
                                    "const aclBoolArray*",
                                    "const aclTensorList*",
                                    "const aclScalar*",
                                    "const aclScalarList*"};
  return kTypes[static_cast<int>(kind)];
}

void AddTraitToDefinition(const char* parameter, const abi::ParameterTrait& trait) {
  ParameterTraits& traits = GivenTraits()[parameter];
  using Kind = abi::ParameterTrait::Kind;
  if (trait.kind == Kind::kScalar) traits.scalar_kind = EntryParameter::Kind::kScalar;
  if (trait.kind == Kind::kScalarList) traits.scalar_kind = EntryParameter::Kind::kScalarList;
  if (trait.kind == Kind::kScalarDType) traits.scalar_dtype = trait.dtype;
  if (trait.kind == Kind::kScalarDTypeOf && trait.input != nullptr) traits.scalar_dtype_of = trait.input;
  if (trait.kind == Kind::kInitValues)
    traits.init_values.assign(trait.values, trait.values + trait.value_count);
  if (trait.kind == Kind::kComputedShape) traits.has_computed_shape = true;
}

Definition::Definition(std::string type_name, std::string source_file, ops::OpDef (*define)(const char* type))
    : type(std::move(type_name)), file(std::move(source_file)) {
  GivenTraits().clear();
  const ops::OpDef written = define(type.c_str());
  input_count = written.inputs.size();
  attributes.assign(written.attributes.begin(), written.attributes.end());
  functions = written.functions;
  functions.tile = written.ai_core.tile;
  ops::OpAICoreConfig for_chip;
  for (const auto& [name, config] : written.ai_core.configs) {
    configs.push_back(Lowercase(name));
    if (configs.back() == GetSettings().chip->config) for_chip = config;
  }
  settings = for_chip.settings;
  AppendTensors(*this, written.inputs, for_chip.inputs);
  AppendTensors(*this, written.outputs, for_chip.outputs);
  CheckParameters(*this);
  for (size_t index = 0; index < tensors.size(); ++index) traits.push_back(TraitsOf(*this, index));
  columns = ColumnsOf(*this);
  parameters = ParametersOf(*this);
}

const Column& Definition::ColumnFor(const std::vector<std::optional<Given>>& given) const {
  const Chip& chip = *GetSettings().chip;
  const auto chip_has = [&](const Column& column) {
    return chip.family->has_bfloat16 || std::ranges::count(column.dtypes, ge::DT_BF16) == 0;
  };
  for (const Column& column : columns) {
    bool fits = chip_has(column);
    for (size_t index = 0; index < given.size() && fits; ++index) {
      fits = !given[index] || (given[index]->dtype == column.dtypes[index] &&
                               FormatFits(given[index]->format, column.formats[index]));
    }
    if (fits) return column;
  }
  std::vector<std::string> names;
  std::vector<std::string> received;
  std::vector<std::string> allowed;
  for (size_t index = 0; index < given.size(); ++index) {
    names.push_back(tensors[index].name);
    received.push_back(given[index] ? TensorText(given[index]->dtype, given[index]->format) : "any");
  }
  for (const Column& column : columns) {
    std::vector<std::string> parts;
    parts.reserve(given.size());
    for (size_t index = 0; index < given.size(); ++index)
      parts.push_back(TensorText(column.dtypes[index], column.formats[index]));
    if (chip_has(column)) allowed.push_back(Format("({})", Join(parts)));
  }
  if (const size_t count = allowed.size(); count > kMaxListedColumns) {
    allowed.resize(kMaxListedColumns);
    allowed.push_back(Format("and {} more", count - kMaxListedColumns));
  }
  Fail({Mistake::kDType}, ACLNN_ERR_PARAM_INVALID, "({}) have the dtypes ({}), but {}{} takes only {}",
       Join(names), Join(received), std::ranges::all_of(columns, chip_has) ? "" : Format("on {} ", chip.name),
       type, Join(allowed));
}

std::vector<Attribute> Definition::CompletedAttributes(std::vector<Attribute> given) const {
  if (given.size() > attributes.size()) {
    Fail(ACLNN_ERR_INNER_WRONG_ATTR_INFO_SIZE, "{} has {} attributes, but was given {}", type,
         attributes.size(), given.size());
  }
  given.resize(attributes.size());
  for (size_t index = 0; index < given.size(); ++index) {
    const ops::OpAttrDef& declared = attributes[index];
    const bool takes_default =
        given[index].kind == Attribute::Kind::kNone && declared.option != ops::REQUIRED;
    std::optional<Attribute> value =
        takes_default ? declared.default_value : Converted(given[index], declared.default_value.kind);
    if (!value) {
      Refuse("the attribute {} of {} is declared as {}, but what was given is {}", declared.name, type,
             Attribute::NameOf(declared.default_value.kind), Attribute::NameOf(given[index].kind));
    }
    given[index] = std::move(*value);
  }
  return given;
}

}  // namespace foothill
