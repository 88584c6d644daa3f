#include "cli/scan/device_scan.h"

#include <algorithm>

#include "base/system/files.h"
#include "base/system/subprocess.h"
#include "base/util/error.h"
#include "check/rules/judge.h"
#include "cli/cc/core_kinds.h"
#include "cli/cc/dialect.h"
#include "cli/cc/rewriter.h"
#include "cli/scan/assembly.h"

namespace foothill::cli {
namespace {

// The subjects and arguments here are those of the table of rules.
DescribedCall WithTypes(std::string subject, std::optional<DType> dst, std::optional<DType> src) {
  DescribedCall call = {std::move(subject), {}};
  if (src) call.arguments.push_back({.name = "src", .tensors = {{*src}}});
  if (dst) call.arguments.push_back({.name = "dst", .tensors = {{*dst}}});
  return call;
}

// One of the operators of half and bfloat16_t. With a float beside it, that computes in float.
std::optional<DescribedCall> AsShortArithmetic(const Signature& callee) {
  const size_t keyword = callee.name.rfind("::operator");
  if (keyword == std::string::npos) return std::nullopt;
  const std::string sign = callee.name.substr(keyword + std::string_view("::operator").size());
  const std::optional<DType> owner = DTypeSpelled(callee.name.substr(0, keyword));
  if (owner && sign == " float") return WithTypes("scalar::cast", DType::kFloat32, owner);
  if (!owner && !callee.name.starts_with("foothill::abi::operator")) return std::nullopt;
  if (!IsOneOf(sign, {"+", "-", "*", "/", "+=", "-=", "*=", "/="}) || callee.template_arguments.empty())
    return std::nullopt;
  std::optional<DType> narrow = owner;
  bool has_wide = false;
  for (const std::string& type : callee.template_arguments) {
    const DType dtype = DTypeSpelled(type).value_or(DType::kInt32);
    if (kHalfTypes.Has(dtype)) narrow = dtype;
    has_wide = has_wide || (kFloatTypes - kHalfTypes).Has(dtype);
  }
  return has_wide ? WithTypes("scalar::cast", DType::kFloat32, narrow)
                  : WithTypes("scalar::arithmetic", {}, narrow);
}

bool UsesHeap(const std::string& callee) {
  return IsOneOf(callee, {"malloc", "calloc", "operator new", "operator new[]"}) ||
         callee.starts_with("std::vector<") || callee.starts_with("std::map<");
}

class Scanner {
 public:
  Scanner(const DeviceScan& scan, const DeviceCode& code, const Assembly& assembly)
      : scan_(scan), code_(code), assembly_(assembly) {}

  ScanResult Run() {
    for (const auto& [line, symbols] : assembly_.calls) {
      if (!code_.Has(line)) continue;
      for (const std::string& symbol : symbols) {
        if (const std::optional<DescribedCall> call = Describe(line, symbol)) Judge(line, *call);
      }
    }
    for (const SourceLine& line : assembly_.double_arithmetic) {
      if (code_.Has(line)) Judge(line, WithTypes("scalar::arithmetic", {}, DType::kFloat64));
    }
    ScanResult result = {"", has_errors_};
    for (const auto& [key, text] : diagnostics_) result.diagnostics += text;
    return result;
  }

 private:
  std::optional<DescribedCall> Describe(const SourceLine& line, const std::string& symbol) const {
    const Signature callee(symbol);
    const auto type_of = [](const Words& types, size_t index) {
      return index < types.size() ? DTypeSpelled(types[index]) : std::nullopt;
    };
    if (callee.name == kCastMarker)
      return WithTypes("scalar::cast", type_of(callee.template_arguments, 0),
                       type_of(callee.template_arguments, 1));
    if (std::optional<DescribedCall> arithmetic = AsShortArithmetic(callee)) return arithmetic;
    const std::string name = callee.name.substr(callee.name.rfind(':') + 1);
    const bool is_member = callee.name.find('<') != std::string::npos;
    if (UsesHeap(callee.name))
      return DescribedCall{"host::call", {{.name = "function", .text = "one that uses the heap"}}};
    if (code_.IsHostFunction(name) && !is_member && !IsDefinedInDeviceCode(symbol))
      return DescribedCall{"host::call", {{.name = "function", .text = name}}};
    const bool is_ours = callee.name.starts_with("AscendC::") || callee.name.starts_with("matmul::");
    if (!is_ours || IsDefinedInDeviceCode(symbol)) return std::nullopt;
    DescribedCall call =
        WithTypes("AscendC::" + name, type_of(callee.parameters, 0), type_of(callee.parameters, 1));
    if (const std::optional<std::string> mode = code_.ModeAt(line, name))
      call.arguments.push_back({.name = "mode", .text = mode});
    return call;
  }

  bool IsDefinedInDeviceCode(const std::string& symbol) const {
    const auto definition = assembly_.definitions.find(symbol);
    return definition != assembly_.definitions.end() && code_.Has(definition->second);
  }

  void Judge(const SourceLine& line, const DescribedCall& call) {
    for (const check::SharedBreach& breach : check::BreachesOf(call, std::span(&scan_.chip, 1))) {
      const bool is_error = scan_.makes_errors && breach.IsRefusal();
      has_errors_ = has_errors_ || is_error;
      const std::string subject = ReplaceAll(ReplaceAll(call.name, "AscendC::", ""), "::", " ");
      diagnostics_.try_emplace({line, breach.topic},
                               Format("{}:{}: {}: {} {}\n    note: {}\n{}", PathOfMarked(line.file),
                                      line.line, is_error ? "error" : "warning", breach.Sentence(subject),
                                      kDeviceRulesTag, breach.rule.Evidence(),
                                      breach.instead.empty() ? "" : Format("    fix: {}\n", breach.instead)));
    }
  }

  const DeviceScan& scan_;
  const DeviceCode& code_;
  const Assembly& assembly_;
  std::map<std::pair<SourceLine, std::string>, std::string> diagnostics_;
  bool has_errors_ = false;
};

// The first error is the cause.
void RunForScan(const Words& command) {
  std::string output;
  if (RunProgram(command, output) == 0) return;
  const Words lines = Split(output, '\n');
  const auto error = std::ranges::find_if(
      lines, [](const std::string& line) { return line.find("error") != std::string::npos; });
  Fail(ACL_ERROR_FAILURE, "it does not compile as it would for a device ({})",
       error != lines.end() ? *error : output);
}

}  // namespace

ScanResult Scan(const DeviceScan& scan) try {
  std::filesystem::create_directories(scan.folder);
  const std::filesystem::path assembly = scan.folder / "scan.s";
  RunForScan(Joined({scan.preprocess,
                     {kDeviceMarking, "-w", "-E", "-x", "c++", scan.source, "-o", scan.folder / "scan.ii"}}));
  Unit unit(scan.source, scan.folder / "scan.ii");
  CoreKinds kinds;
  kinds.Add(unit.tokens, unit.declarations);
  RewriteDialect(unit.tokens, unit.declarations);
  if (kinds.UsesCubeCores() || kinds.HasCubeCode()) TestCoreTypeAtRunTime(unit.tokens);
  const DeviceCode code(unit);
  RewriteExtensions(unit.tokens);
  std::string text = unit.tokens.Edited();
  const std::map<std::string, std::string> files = RenameMarkedFiles(text);
  WriteIfChanged(unit.file, text);
  RunForScan(
      Joined({scan.compile,
              {"-w", "-O0", "-g1", "-fno-asynchronous-unwind-tables", "-S", unit.file, "-o", assembly}}));
  return Scanner(scan, code, Assembly(ReadFile(assembly), files)).Run();
} catch (const Error& error) {
  return {Format("{}: warning: the rules of {} are not applied, because {} {}\n", scan.source,
                 scan.chip->name, error.what(), kDeviceRulesTag)};
}

std::string WithoutRepeatedDiagnostics(const std::string& output, std::set<std::string>& seen) {
  std::string kept;
  bool is_repeat = false;
  for (const std::string& line : Split(output, '\n')) {
    if (!line.starts_with("    ")) is_repeat = line.ends_with(kDeviceRulesTag) && !seen.insert(line).second;
    if (!is_repeat) kept += line + "\n";
  }
  return kept;
}

}  // namespace foothill::cli
