// `msopgen gen`: a project for the operators of a JSON file, with their definitions and kernels to fill in.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "base/chip.h"
#include "base/util/error.h"
#include "base/util/names.h"
#include "cli/commands/commands.h"
#include "cli/generate/operator_json.h"
#include "cli/generate/project_files.h"
#include "cli/package/project.h"

namespace foothill::cli {
namespace {

// "ai_core-Ascend910B3,ai_core-ascend310p" gives ascend910b and ascend310p.
Words ComputeUnits(const std::string& list) {
  // The longer of two names comes first.
  constexpr std::array<std::string_view, 8> kFamilies = {"ascend910b", "ascend910_93", "ascend910_95",
                                                         "ascend910",  "ascend310p",   "ascend310b",
                                                         "ascend310",  "ascend950"};
  Words units;
  for (const std::string& given : Split(list, ',')) {
    const std::string name = Lowercase(Trim(given));
    const auto* family = std::ranges::find_if(
        kFamilies, [&](std::string_view each) { return name.starts_with(Format("ai_core-{}", each)); });
    if (family == kFamilies.end())
      Fail(ACL_ERROR_INVALID_PARAM, "-c has \"{}\", but takes names such as ai_core-Ascend910B3", given);
    if (std::ranges::count(units, *family) == 0) units.emplace_back(*family);
  }
  if (units.empty())
    Fail(ACL_ERROR_INVALID_PARAM, "-c is empty, but takes names such as ai_core-Ascend910B3");
  if (std::ranges::none_of(kChips,
                           [&](const Chip& chip) { return std::ranges::count(units, chip.config) > 0; }))
    std::cerr << "foothill: warning: the project can be built, but Foothill does not simulate " << Join(units)
              << '\n';
  return units;
}

std::string DefinitionLines(const DescribedOperator& described, const Words& units) {
  std::string lines;
  const auto add = [&](const char* method, const DescribedOperator::Tensor& tensor) {
    const std::string formats = "{" + Join(tensor.formats) + "}";
    lines += Format(
        "    {}(\"{}\")\n        .ParamType({})\n        .DataType({})\n        .Format({})\n"
        "        .UnknownShapeFormat({});\n",
        method, tensor.name, tensor.option, "{" + Join(tensor.dtypes) + "}", formats, formats);
  };
  for (const auto& input : described.inputs) add("Input", input);
  for (const auto& output : described.outputs) add("Output", output);
  for (const auto& [name, option, declaration] : described.attributes)
    lines += Format("    Attr(\"{}\").AttrType({}).{};\n", name, option, declaration);
  for (const std::string& unit : units) lines += Format("    AICore().AddConfig(\"{}\");\n", unit);
  return lines;
}

// An output has its only dtype, or that of an input that is listed alike.
std::string DTypeLines(const DescribedOperator& described) {
  std::string lines;
  for (int index = 0; const auto& output : described.outputs) {
    const auto alike = std::ranges::find_if(described.inputs, [&](const auto& input) {
      return input.option == "REQUIRED" && input.dtypes == output.dtypes;
    });
    if (std::ranges::count(output.dtypes, output.dtypes[0]) == std::ssize(output.dtypes)) {
      lines += Format("  context->SetOutputDataType({}, {});\n", index, output.dtypes[0]);
    } else if (alike != described.inputs.end()) {
      lines += Format("  context->SetOutputDataType({}, context->GetRequiredInputDataType({}));\n", index,
                      alike - described.inputs.begin());
    } else {
      lines += Format("  // Set the dtype of output {}, {}, here.\n", index, output.name);
    }
    ++index;
  }
  return lines;
}

// With a suffix, no name is a keyword or a macro.
std::string KernelParameters(const DescribedOperator& described) {
  Words names;
  for (const auto* tensors : {&described.inputs, &described.outputs}) {
    for (const auto& tensor : *tensors) {
      std::string name = tensor.name + "_gm";
      while (std::ranges::count(names, name) > 0) name.insert(name.size() - 3, "_out");
      names.push_back(name);
    }
  }
  return "GM_ADDR " + Join(names, ", GM_ADDR ");
}

struct MsopgenOptions {
  std::string input;
  std::string units;
  std::string output = ".";
  std::string framework;
  std::string only_operator;
  bool adds_to_project = false;
};

int Generate(const MsopgenOptions& options) {
  const Words units = ComputeUnits(options.units);
  ProjectFiles project;
  Words all_types;
  Words types;
  for (const DescribedOperator& described : ReadOperatorJson(options.input)) {
    all_types.push_back(described.type);
    if (!options.only_operator.empty() && described.type != options.only_operator) continue;
    types.push_back(described.type);
    project.Add("skeleton_op", {{"skeleton_op", SnakeCase(described.type)},
                                {"@TYPE@", described.type},
                                {"@DEFINITION@\n", DefinitionLines(described, units)},
                                {"@OUTPUT_DTYPES@\n", DTypeLines(described)},
                                {"@OUTPUT_COUNT@", ToText(described.outputs.size())},
                                {"@TENSORS@", KernelParameters(described)}});
  }
  if (types.empty()) {
    Fail(ACL_ERROR_INVALID_PARAM, "{} has no operator {}; it has {}", options.input, options.only_operator,
         Join(all_types));
  }
  if (!options.adds_to_project) {
    project.AddBuildFiles(Join(units, ";"), /*has_installer=*/options.framework != "aclnn");
    project.AddEditorFiles("struct { uint64_t size; }");
  } else if (!fs::is_directory(fs::path(options.output) / "op_host")) {
    Fail(ACL_ERROR_INVALID_FILE, "-m 1 adds to a project, but \"{}\" has no op_host/", options.output);
  }
  project.WriteTo(options.output);
  std::cout << "Created " << Join(types) << " in " << options.output
            << ". Write the kernel in op_kernel/ and the tiling in op_host/, and run build.sh.\n";
  return 0;
}

}  // namespace

int Msopgen(const std::vector<std::string>& arguments) {
  CLI::App app("Create an operator project from the operator's JSON", "msopgen");
  app.require_subcommand(1);
  CLI::App& gen =
      *app.add_subcommand("gen", "msopgen gen -i AddCustom.json -c ai_core-Ascend910B3 -lan cpp -out DIR");
  MsopgenOptions options;
  gen.add_option("-i,--input", options.input, "The JSON of one operator, or of a list of them")
      ->required()
      ->type_name("FILE");
  gen.add_option("-c,--compute_unit", options.units, "The chips, each as ai_core-<chip>")
      ->required()
      ->type_name("UNIT,...");
  gen.add_option("--output", options.output, "Or -out. The project's folder; the default is the current one")
      ->type_name("DIR");
  gen.add_option("--language", "Or -lan")->check(CLI::IsMember({"cpp"}, CLI::ignore_case));
  gen.add_option("-f,--framework", options.framework,
                 "With aclnn, build.sh makes libraries and no installer. No framework gets a plugin")
      ->transform(CLI::IsMember({"aclnn", "caffe", "mindspore", "ms", "onnx", "pytorch", "tensorflow", "tf"},
                                CLI::ignore_case));
  gen.add_option("--operator", options.only_operator, "Or -op. Take only this operator of the file")
      ->type_name("TYPE");
  gen.add_option("-m,--mode", options.adds_to_project, "0 makes a project, and 1 adds operators to one")
      ->check(CLI::IsMember({"0", "1"}));
  Words words(arguments.rbegin(), arguments.rend());
  for (std::string& word : words) {
    for (const auto& [vendors, ours] :
         {std::pair("-out", "--output"), {"-lan", "--language"}, {"-op", "--operator"}}) {
      if (word.substr(0, word.find('=')) == vendors) word.replace(0, word.find('='), ours);
    }
  }
  try {
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return Generate(options);
}

}  // namespace foothill::cli
