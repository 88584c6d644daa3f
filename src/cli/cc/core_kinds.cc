#include "cli/cc/core_kinds.h"

#include <algorithm>
#include <set>

#include "base/util/text.h"
#include "cli/cc/kernel_definitions.h"

namespace foothill::cli {
namespace {

enum CoreUse : uint32_t {
  kCubeWork = 1,
  kVectorWork = 2,
  kMatmulClient = 4,
  kOwnMatmul = 8,  // REGIST_MATMUL_OBJ under ASCENDC_CUBE_ONLY
  kTypeOfKey = 16,
  kDeclaresVector = 32,
  kDeclaresCube = 64,
  kDeclaresOneToOne = 128,
  kDeclaresOneToTwo = 256,
  kDeclarations = kDeclaresVector | kDeclaresCube | kDeclaresOneToOne | kDeclaresOneToTwo
};

uint32_t UseAt(const Tokens& tokens, size_t at) {
  static const std::set<std::string_view> kOfCube = {
      "Mmad", "Fixpipe",         "LoadData",        "LoadDataWithTranspose", "MatmulImpl",
      "mad",  "load_cbuf_to_ca", "load_cbuf_to_cb", "copy_matrix_cc_to_gm"};
  static const std::set<std::string_view> kOfVector = {"VECIN",
                                                       "VECOUT",
                                                       "VECCALC",
                                                       "LCM",
                                                       "UB",
                                                       "__ubuf__",
                                                       "IsCubeCore",
                                                       "g_coreType",
                                                       "GetSubBlockIdx",
                                                       "get_subblockid",
                                                       "CrossCoreSetFlag",
                                                       "CrossCoreWaitFlag",
                                                       "NotifyEvent",
                                                       "WaitEvent",
                                                       "ffts_cross_core_sync",
                                                       "wait_flag_dev"};
  const std::string_view word = tokens[at];
  if (word == "DeclareKernelType") {
    const std::string_view type = tokens[at + 2];
    return type.ends_with("_AIC_1_2")                                  ? kDeclaresOneToTwo
           : type.ends_with("_AIC_1_1")                                ? kDeclaresOneToOne
           : type.ends_with("_AIC_ONLY") || type.ends_with("_AIC_1_0") ? kDeclaresCube
                                                                       : kDeclaresVector;
  }
  if (word == "DeclareKernelTypeOfKey") return kTypeOfKey;
  if (word == "RegisterMatmuls") return tokens[at + 2] == "true" ? kOwnMatmul : kMatmulClient;
  if (kOfCube.contains(word) && (tokens[at + 1] == "(" || tokens[at + 1] == "<")) return kCubeWork;
  return kOfVector.contains(word) || (word == "TBuf" && tokens.Spell(at + 1, "<>")) ? kVectorWork : 0U;
}

// The TaskType that a kernel has from its start; null if that is one vector core, or not known.
const char* TaskTypeOf(uint32_t uses) {
  if ((uses & kDeclarations) != 0) {
    const uint32_t declared = uses & kDeclarations;
    return declared == kDeclaresCube       ? "kCubeOnly"
           : declared == kDeclaresOneToOne ? "kCubeAndOneVector"
           : declared == kDeclaresOneToTwo ? "kCubeAndVectors"
                                           : nullptr;
  }
  if ((uses & kOwnMatmul) != 0) return "kCubeOnly";
  if ((uses & kCubeWork) == 0) return nullptr;
  return (uses & (kVectorWork | kMatmulClient)) != 0 ? "kCubeAndVectors" : "kCubeOnly";
}

bool HasCubeCores(uint32_t uses) {
  return TaskTypeOf(uses) != nullptr || (uses & (kTypeOfKey | (kDeclarations & ~kDeclaresVector))) != 0;
}

// The type of a key holds over the default, wherever in the entry it stands.
void DeclareAtStart(Tokens& tokens, const KernelDefinition& kernel, const char* type) {
  std::set<std::string_view> earlier;
  for (size_t at = kernel.body; at < tokens.Partner(kernel.body); ++at) {
    const size_t close = tokens.Partner(at + 1);
    if (tokens[at] == "DeclareKernelTypeOfKey" && close != Tokens::kNone && close > at) {
      // A key that may be a variable of the entry is not known yet.
      if (!tokens.IsWord(at + 2) || !earlier.contains(tokens[at + 2]))
        tokens.InsertAfter(kernel.body, Format(" ::foothill::abi::{};", tokens.Text(at, close + 1)));
    } else if (tokens[at + 1] == "=") {
      earlier.insert(tokens[at]);
    }
  }
  if (type != nullptr)
    tokens.InsertAfter(
        kernel.body,
        Format(" ::foothill::abi::DeclareTask(\"the kernel\", ::foothill::abi::TaskType::{}, false);", type));
}

// A function of the same parameters as a kernel.
struct Twin {
  Twin(Tokens& tokens, const KernelDefinition& kernel, const std::string& link_name) {
    // `names` gets what passes them on.
    const auto list = [&](size_t open, size_t close, const char* prefix, std::string& names) {
      std::vector<std::string> declared;
      for (const ListedParameter& each : ParametersBetween(tokens, open, close)) {
        const std::string name =
            each.name.empty() ? Format("{}{}", prefix, declared.size()) : std::string(each.name);
        if (each.name.empty()) tokens.InsertAfter(each.end - 1, " " + name);
        declared.push_back(tokens.Text(each.begin, each.end));
        names += Format("{}{}{}", names.empty() ? "" : ", ", name,
                        declared.back().find("...") != std::string::npos ? "..." : "");
      }
      return Join(declared);
    };
    const std::string name = link_name + ReplaceAll(kernel.qualified_name, "::", "_");
    const size_t open = kernel.template_parameters;
    const std::string head =
        kernel.is_template ? Format("template <{}>", list(open, EndOfTemplateArguments(tokens, open),
                                                          "FoothillTemplateArgument", template_arguments))
                           : "extern \"C\"";
    if (kernel.is_template) template_arguments = Format("<{}>", template_arguments);
    declaration =
        Format("{} __attribute__((used, visibility(\"hidden\"))) void {}({})", head, name,
               list(kernel.parameters, tokens.Partner(kernel.parameters), "foothill_argument", arguments));
    call = Format("{}{}({})", name, template_arguments, arguments);
    tokens.InsertBefore(kernel.begin, declaration + "; ");
  }

  std::string template_arguments;
  std::string arguments;
  std::string declaration;
  std::string call;
};

}  // namespace

void CoreKinds::Add(const Tokens& tokens, const std::vector<Declaration>& declarations) {
  std::set<std::string_view> types;
  for (const Declaration& each : declarations) {
    if (each.kind == Declaration::Kind::kType && !each.names.empty()) types.insert(each.names[0]);
  }
  // A member belongs to its class. What a name stands for spreads to the declarations that mention it.
  std::map<std::string_view, uint32_t> uses;
  std::map<std::string_view, std::set<std::string_view>> mentioners;
  for (const Declaration& each : declarations) {
    if (each.names.empty() || tokens.IsOurs(each.begin) || each.scope.starts_with("std::")) continue;
    const std::string_view name = types.contains(each.qualifier) ? each.qualifier : each.names[0];
    for (size_t at = each.begin; at < each.end; ++at) {
      if (!tokens.IsWord(at)) continue;
      if (const uint32_t use = UseAt(tokens, at); use != 0) uses[name] |= use;
      if (tokens[at - 1] != "." && !tokens.Spell(at - 2, "->")) mentioners[tokens[at]].insert(name);
    }
  }
  std::vector<std::string_view> changed;
  changed.reserve(uses.size());
  for (const auto& [name, bits] : uses) changed.push_back(name);
  while (!changed.empty()) {
    const std::string_view name = changed.back();
    changed.pop_back();
    for (const std::string_view other : mentioners[name]) {
      if ((uses[name] & ~uses[other]) == 0) continue;
      uses[other] |= uses[name];
      changed.push_back(other);
    }
  }
  for (const KernelDefinition& kernel : KernelsIn(tokens)) uses_[kernel.qualified_name] |= uses[kernel.name];
}

uint32_t CoreKinds::UsesOf(const std::string& kernel) const { return uses_.at(kernel); }

bool CoreKinds::UsesCubeCores() const {
  return std::ranges::any_of(uses_, [](const auto& kernel) { return HasCubeCores(kernel.second); });
}

void CoreKinds::Declare(Tokens& tokens, bool has_separate_cores) const {
  for (const KernelDefinition& kernel : KernelsIn(tokens)) {
    const uint32_t uses = UsesOf(kernel.qualified_name);
    const bool is_inferred = has_separate_cores && (uses & (kDeclarations | kOwnMatmul)) == 0;
    DeclareAtStart(tokens, kernel, is_inferred ? TaskTypeOf(uses) : nullptr);
  }
}

void CoreKinds::LinkVectorHalf(Tokens& tokens, const std::string& link_name) const {
  for (const KernelDefinition& kernel : KernelsIn(tokens)) {
    const uint32_t uses = UsesOf(kernel.qualified_name);
    if (!HasCubeCores(uses)) continue;
    DeclareAtStart(tokens, kernel, TaskTypeOf(uses));
    tokens.InsertAfter(kernel.body, Format(" if (::foothill::abi::IsCubeCore()) return {};",
                                           Twin(tokens, kernel, link_name).call));
  }
}

void CoreKinds::LinkCubeHalf(Tokens& tokens, const std::string& link_name) const {
  for (const KernelDefinition& kernel : KernelsIn(tokens)) {
    if (!HasCubeCores(UsesOf(kernel.qualified_name))) continue;
    const Twin twin(tokens, kernel, link_name);
    // It makes each instance of a template bring its twin along.
    tokens.InsertAfter(kernel.body, Format(" if (false) {};", twin.call));
    tokens.InsertAfter(tokens.Partner(kernel.body),
                       Format(" {} { {}{}({}); }", twin.declaration, kernel.written_name,
                              twin.template_arguments, twin.arguments));
  }
}

}  // namespace foothill::cli
