#include "cli/generate/operator_json.h"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <set>

#include "base/system/files.h"
#include "base/system/json.h"
#include "base/util/integer.h"
#include "base/util/names.h"
#include "cli/cc/tokens.h"
#include "cli/generate/project_files.h"
#include "graph/types.h"

namespace foothill::cli {
namespace {

constexpr uint64_t kLargestOperatorJson = kMiB;
constexpr size_t kLongestDescribedName = 128;
constexpr size_t kMostListEntries = 1024;

// A value, and where it is in the file.
class JsonField {
 public:
  JsonField(const nlohmann::json& json, std::string place) : value(json), place_(std::move(place)) {}

  template <class... Values>
  [[noreturn]] void Reject(Pattern<sizeof...(Values)> pattern, const Values&... values) const {
    Fail(ACL_ERROR_PARSE_FILE, "{} {}", place_.empty() ? "the whole text" : place_,
         Format(pattern, values...));
  }

  [[noreturn]] void Expected(const std::string& what) const {
    constexpr size_t kLongestQuote = 200;
    const std::string text = value.dump();
    Reject("is {}, but must be {}",
           text.size() <= kLongestQuote ? text : Format("a long {}", value.type_name()), what);
  }

  std::optional<JsonField> Find(const char* key) const {
    if (!value.is_object()) Expected("an object");
    const auto found = value.find(key);
    if (found == value.end() || found->is_null()) return std::nullopt;
    return JsonField(*found, Within(key));
  }

  JsonField operator[](const char* key) const {
    if (const std::optional<JsonField> found = Find(key)) return *found;
    Fail(ACL_ERROR_PARSE_FILE, "{} is missing", Within(key));
  }

  // One value stands for a list of one.
  std::vector<JsonField> Items() const {
    if (!value.is_array()) return {*this};
    if (value.size() > kMostListEntries) Reject("has more than {} entries", kMostListEntries);
    std::vector<JsonField> items;
    for (const nlohmann::json& item : value) items.emplace_back(item, Format("{}[{}]", place_, items.size()));
    return items;
  }

  std::vector<JsonField> ItemsOf(const char* key) const {
    const std::optional<JsonField> found = Find(key);
    return found ? found->Items() : std::vector<JsonField>();
  }

  std::string Text() const {
    if (!value.is_string()) Expected("a string");
    return std::string(Trim(value.get_ref<const std::string&>()));
  }

  // What `choices` has for the text, in any letter case.
  const std::string& Choice(const std::map<std::string, std::string>& choices) const {
    const auto found = choices.find(Lowercase(Text()));
    if (found != choices.end()) return found->second;
    std::vector<std::string> names;
    names.reserve(choices.size());
    for (const auto& choice : choices) names.push_back(choice.first);
    Expected("one of " + Join(names));
  }

  std::string Name() const {
    std::string name = Text();
    if (!IsIdentifier(name) || name[0] == '_' || name.size() > kLongestDescribedName) {
      Expected(Format("a name for C++: up to {} ASCII letters, digits and _, starting with a letter",
                      kLongestDescribedName));
    }
    return name;
  }

  void WarnOfOtherKeys(const std::string& file, std::initializer_list<std::string_view> known) const {
    for (const auto& [key, member] : value.items()) {
      if (!IsOneOf(key, known))
        std::cerr << Format("foothill: warning: {}: {} is ignored\n", file,
                            Within(nlohmann::json(key).dump()));
    }
  }

  const nlohmann::json& value;

 private:
  std::string Within(const std::string& key) const { return place_.empty() ? key : place_ + "." + key; }

  std::string place_;
};

const std::map<std::string, std::string>& DTypeSpellings() {
  static const auto spellings = [] {
    std::map<std::string, std::string> all;
#define FOOTHILL_SPELL(name, ...) all[Lowercase(std::string_view(#name).substr(3))] = "ge::" #name;
    FOOTHILL_GE_DTYPES(FOOTHILL_SPELL)
#undef FOOTHILL_SPELL
    all.erase("undefined");
    for (const auto& [alias, name] : {std::pair("fp16", "float16"),
                                      {"half", "float16"},
                                      {"fp32", "float"},
                                      {"float32", "float"},
                                      {"fp64", "double"},
                                      {"float64", "double"},
                                      {"bfloat16", "bf16"}}) {
      all[alias] = all.at(name);
    }
    return all;
  }();
  return spellings;
}

const std::map<std::string, std::string>& FormatSpellings() {
#define FOOTHILL_SPELL(name, ...) {Lowercase(std::string_view(#name).substr(7)), "ge::" #name},
  static const std::map<std::string, std::string> kSpellings = {
      FOOTHILL_GE_FORMATS(FOOTHILL_SPELL){"nz", "ge::FORMAT_FRACTAL_NZ"}};
#undef FOOTHILL_SPELL
  return kSpellings;
}

std::vector<std::string> ChoicesOf(const JsonField& list, const std::map<std::string, std::string>& choices) {
  std::vector<std::string> chosen;
  for (const JsonField& item : list.Items()) chosen.push_back(item.Choice(choices));
  if (chosen.empty()) list.Reject("is empty");
  return chosen;
}

// Only printable ASCII, so that the compiler reads it as the same bytes whatever they are.
std::string StringLiteral(const JsonField& field) {
  if (!field.value.is_string()) field.Expected("a string");
  std::string literal = "\"";
  for (const unsigned char letter : field.value.get_ref<const std::string&>()) {
    if (letter == 0) field.Reject("has a null character");
    if (letter < ' ' || letter > '~') {
      literal += Format("\\{}{}{}", letter >> 6, letter >> 3 & 7, letter & 7);
      continue;
    }
    if (letter == '"' || letter == '\\' || letter == '?') literal += '\\';
    literal += static_cast<char>(letter);
  }
  return literal + '"';
}

// People also write numbers, truth values and lists in quotes, and those lists in braces.
nlohmann::json Unquoted(const JsonField& field) {
  if (!field.value.is_string()) return field.value;
  const std::string text = ReplaceAll(ReplaceAll(Lowercase(field.Text()), "{", "["), "}", "]");
  if (std::ranges::count(text, '[') > 1) return field.value;
  return nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
}

// `kind` is Int, Float or Bool. Nothing if the value is not of that kind.
std::optional<std::string> NumberLiteral(const nlohmann::json& value, std::string_view kind) {
  if (kind == "Bool" && value.is_boolean()) return value.dump();
  if (!value.is_number()) return std::nullopt;
  const double number = value;
  if (kind == "Bool") return number == 0 ? "false" : number == 1 ? "true" : std::optional<std::string>();
  if (kind == "Float") {
    if (std::isinf(static_cast<float>(number))) return std::nullopt;
    return nlohmann::json(number).dump();
  }
  const bool is_whole =
      value.is_number_unsigned()
          ? value.get<uint64_t>() <= INT64_MAX
          : value.is_number_integer() || (number == std::trunc(number) && std::abs(number) <= 0x1p53);
  if (!is_whole) return std::nullopt;
  return value.get<int64_t>() == INT64_MIN ? "INT64_MIN" : ToText(value.get<int64_t>());
}

// As the argument of the method `kind`.
std::string DefaultOf(const JsonField& field, const std::string& kind) {
  if (kind == "String") return StringLiteral(field);
  if (field.value.is_string() && field.Text().empty()) return "";
  const bool is_list = kind.starts_with("List");
  const std::string element = kind.substr(is_list ? 4 : 0);
  const std::string what = element == "Int"     ? "a whole number of 64 bits"
                           : element == "Float" ? "a number within the range of float"
                                                : "true or false";
  const auto literal = [&](const nlohmann::json& value) {
    const std::optional<std::string> text = NumberLiteral(value, element);
    if (!text) field.Expected(is_list ? "a list, and each entry " + what : what);
    return *text;
  };
  const nlohmann::json value = Unquoted(field);
  if (!is_list) return literal(value);
  if (value.is_object() && value.empty()) return "{}";
  std::vector<std::string> members;
  for (const nlohmann::json& member : value.is_array() ? value : nlohmann::json::array({value}))
    members.push_back(literal(member));
  return "{" + Join(members) + "}";
}

class OperatorReader {
 public:
  OperatorReader(const JsonField& field, const std::string& file) : file_(file) {
    described.type = field["op"].Name();
    if (IsReservedOperatorName(SnakeCase(described.type)))
      field["op"].Reject("is {}, but C++ or Ascend C uses that name; try {}Custom", described.type,
                         described.type);
    const std::vector<JsonField> inputs = field.ItemsOf("input_desc");
    const std::vector<JsonField> outputs = field.ItemsOf("output_desc");
    if (inputs.empty() && outputs.empty()) field.Reject("has no tensor in input_desc or output_desc");
    for (const JsonField& tensor : inputs) FindColumnCount(tensor);
    for (const JsonField& tensor : outputs) FindColumnCount(tensor);
    described.inputs = Tensors(inputs);
    described.outputs = Tensors(outputs);
    std::set<std::string> names;
    for (const char* key : {"attr", "attr_desc"}) {
      for (const JsonField& attribute : field.ItemsOf(key)) AddAttribute(attribute, names);
    }
    field.WarnOfOtherKeys(file_, {"op", "language", "input_desc", "output_desc", "attr", "attr_desc"});
  }

  DescribedOperator described;

 private:
  static std::string NewName(const JsonField& parameter, std::set<std::string>& names) {
    std::string name = parameter["name"].Name();
    if (!names.insert(name).second) parameter["name"].Reject("is {}, as an earlier one is", name);
    return name;
  }

  // Entry i of every list makes one combination. A list of one serves in all of them.
  void FindColumnCount(const JsonField& tensor) {
    for (const char* key : {"type", "format"}) {
      const size_t count = tensor.ItemsOf(key).size();
      if (count <= 1) continue;
      if (column_count_ > 1 && count != column_count_) {
        tensor[key].Reject(
            "has {} entries, but an earlier list has {}; entry i of every list makes one combination", count,
            column_count_);
      }
      column_count_ = count;
    }
  }

  std::vector<DescribedOperator::Tensor> Tensors(const std::vector<JsonField>& fields) const {
    std::vector<DescribedOperator::Tensor> tensors;
    std::set<std::string> names;
    for (const JsonField& field : fields) {
      DescribedOperator::Tensor tensor = {
          NewName(field, names), "REQUIRED", ChoicesOf(field["type"], DTypeSpellings()), {"ge::FORMAT_ND"}};
      if (const auto option = field.Find("param_type"))
        tensor.option =
            option->Choice({{"required", "REQUIRED"}, {"optional", "OPTIONAL"}, {"dynamic", "DYNAMIC"}});
      if (const auto formats = field.Find("format")) tensor.formats = ChoicesOf(*formats, FormatSpellings());
      for (auto* list : {&tensor.dtypes, &tensor.formats})
        list->resize(column_count_, std::string(list->front()));
      field.WarnOfOtherKeys(file_, {"name", "param_type", "type", "format"});
      tensors.push_back(tensor);
    }
    return tensors;
  }

  void AddAttribute(const JsonField& field, std::set<std::string>& names) {
    const JsonField type = field[field.Find("dtype") && !field.Find("type") ? "dtype" : "type"];
    const std::vector<std::string> kinds = ChoicesOf(type, {{"int", "Int"},
                                                            {"float", "Float"},
                                                            {"bool", "Bool"},
                                                            {"string", "String"},
                                                            {"str", "String"},
                                                            {"list_int", "ListInt"},
                                                            {"list_float", "ListFloat"},
                                                            {"list_bool", "ListBool"},
                                                            {"listint", "ListInt"},
                                                            {"listfloat", "ListFloat"},
                                                            {"listbool", "ListBool"}});
    if (kinds.size() > 1) type.Expected("one type");
    const std::optional<JsonField> value = field.Find("default_value");
    const std::optional<JsonField> option = field.Find("param_type");
    described.attributes.push_back({NewName(field, names),
                                    option
                                        ? option->Choice({{"required", "REQUIRED"}, {"optional", "OPTIONAL"}})
                                    : value ? "OPTIONAL"
                                            : "REQUIRED",
                                    Format("{}({})", kinds[0], value ? DefaultOf(*value, kinds[0]) : "")});
    field.WarnOfOtherKeys(file_, {"name", "param_type", "type", "dtype", "default_value"});
  }

  const std::string& file_;
  size_t column_count_ = 1;
};

}  // namespace

std::vector<DescribedOperator> ReadOperatorJson(const std::filesystem::path& path) {
  const std::string text = ReadFile(path, kLargestOperatorJson);
  try {
    const auto json = ParseJson<nlohmann::json>(text);
    std::vector<DescribedOperator> operators;
    std::set<std::string> entries;
    for (const JsonField& field : JsonField(json, "").Items()) {
      operators.push_back(OperatorReader(field, path.string()).described);
      if (!entries.insert(ReplaceAll(Lowercase(operators.back().type), "_", "")).second)
        field["op"].Reject("is {}, which gives the same kernel name as an earlier one",
                           operators.back().type);
    }
    if (operators.empty()) Fail(ACL_ERROR_PARSE_FILE, "it has no operator");
    return operators;
  } catch (const Error& error) {
    Fail(error.code(), "{}: {}", path.string(), error.what());
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    Fail(ACL_ERROR_PARSE_FILE, "{} is not JSON in UTF-8: {}", path.string(),
         message.substr(message.find("] ") + 2, message.find("; last read") - message.find("] ") - 2));
  }
}

}  // namespace foothill::cli
