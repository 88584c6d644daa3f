#include "definition.h"

#include "base/types/numbers.h"

namespace foothill::python {
namespace {

// Null stands for the default of a string or a list.
nb::object DefaultOf(const abi::Attribute& value) {
  switch (value.kind) {
    case abi::Attribute::Kind::kInt:
      return nb::int_(LoadUnaligned<int64_t>(value.Address()));
    case abi::Attribute::Kind::kFloat:
      return nb::float_(LoadUnaligned<float>(value.Address()));
    case abi::Attribute::Kind::kBool:
      return nb::bool_(value.number != 0);
    default:
      return nb::none();
  }
}

}  // namespace

nb::dict DefinitionsIn(const nb::bytes& path) {
  nb::dict definitions;
  for (const AuthoredOperator* authored : RegisteredBy(LoadPackage(path.c_str()))) {
    if (authored->define != nullptr)
      definitions[authored->type.c_str()] = nb::cast(authored, nb::rv_policy::reference);
  }
  return definitions;
}

nb::list ParametersOf(const AuthoredOperator& authored) {
  const Definition& definition = authored.definition();
  nb::list parameters;
  for (const EntryParameter& parameter : definition.parameters) {
    const int tensor = std::max(parameter.input, parameter.output);
    const ops::OpAttrDef* attribute = tensor < 0 ? &definition.attributes[parameter.attribute] : nullptr;
    parameters.append(nb::make_tuple(
        (tensor < 0 ? attribute->name : definition.tensors[tensor].name).c_str(), parameter.version,
        parameter.may_be_null, tensor < 0 ? DefaultOf(attribute->default_value) : nb::none(),
        parameter.output >= 0 && parameter.input < 0,
        parameter.output >= 0 && definition.traits[parameter.output].has_computed_shape));
  }
  return parameters;
}

}  // namespace foothill::python
