#include "cli/probe/program.h"

#include <iostream>
#include <map>

#include "base/system/files.h"
#include "base/util/error.h"
#include "cli/cc/toolchain.h"
#include "cli/commands/commands.h"
#include "opbase/registry.h"

namespace foothill::cli {
namespace {

// As Call::ArgumentOf in the probe reads them. Any other type is a number.
char LetterOfType(const std::string& c_type) {
  static const std::map<std::string, char> kLetters = {
      {"aclTensor*", 't'},     {"aclScalar*", 's'},   {"aclTensorList*", 'T'},
      {"aclScalarList*", 'S'}, {"aclIntArray*", 'I'}, {"aclFloatArray*", 'F'},
      {"aclBoolArray*", 'B'},  {"char*", 'c'},        {"aclDataType", 'd'}};
  const auto found = kLetters.find(ReplaceAll(c_type, "const ", ""));
  return found != kLetters.end() ? found->second : 'n';
}

// Operators whose parameters differ only in what they point to share one of these.
std::string FirstCallBody(const OperatorInfo& info) {
  std::string types;
  std::string values;
  for (const ParameterInfo& parameter : info.parameters) {
    const std::string type = std::string_view(parameter.c_type).ends_with('*') ? "void*" : parameter.c_type;
    const char* const member = type == "void*"                       ? "pointer"
                               : type == "float" || type == "double" ? "real"
                                                                     : "integer";
    types += type + ", ";
    values += Format("({})a[{}].{}, ", type, &parameter - info.parameters.data(), member);
  }
  return Format("  return ((int (*)({}uint64_t*, aclOpExecutor**))f)({}size, executor);\n", types, values);
}

std::string TableOfOperators() {
  std::map<std::string, size_t> numbers;
  std::string functions;
  std::string rows;
  for (const OperatorInfo* info : RegisteredOperators()) {
    const auto [entry, is_new] = numbers.try_emplace(FirstCallBody(*info), numbers.size());
    if (is_new) {
      functions += Format(
          "static int FirstCall{}(void* f, const Argument* a, uint64_t* size, aclOpExecutor** executor) "
          "{\n{}}\n",
          entry->second, entry->first);
    }
    Words parameters;
    for (const ParameterInfo& each : info->parameters)
      parameters.push_back(LetterOfType(each.c_type) + Format(":{}", each.name));
    rows += Format("    {\"{}\", \"{}\", FirstCall{}},\n", info->name, Join(parameters, " "), entry->second);
  }
  return Format("\n{}\nconst Operator kOperators[] = {\n{}    {nullptr, nullptr, nullptr}};\n", functions,
                rows);
}

}  // namespace

std::string ProbeSource() {
  const auto read = [](const char* name) { return ReadFile(ToolkitRoot() / "share/foothill/probe" / name); };
  return ReplaceAll(read("probe.cpp"), "#include \"call.h\"\n", read("call.h")) + TableOfOperators() +
         Format("\nconst char* const kCalls = R\"calls(\n{}{})calls\";\n", read("edges.txt"),
                read("samples.txt"));
}

int WriteProbe(const std::string& output) {
  WriteIfChanged(output, ProbeSource());
  std::cout << Format("Wrote {}. Its first lines say how to build and run it on a machine with an NPU.\n",
                      output);
  return 0;
}

}  // namespace foothill::cli
