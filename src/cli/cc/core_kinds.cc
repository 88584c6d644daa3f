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
  kDeclaresByConstant = 512,
  kDeclarations =
      kDeclaresVector | kDeclaresCube | kDeclaresOneToOne | kDeclaresOneToTwo | kDeclaresByConstant
};

using WordSet = std::set<std::string_view>;

// `own` has the words that the program declares for itself.
uint32_t UseAt(const Tokens& tokens, size_t at, const WordSet& own) {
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
    const std::string_view type = tokens[tokens.Partner(at + 1) - 1];
    if (!type.starts_with("KERNEL_TYPE_")) return kDeclaresByConstant;
    return type.ends_with("_AIC_1_2")                                  ? kDeclaresOneToTwo
           : type.ends_with("_AIC_1_1")                                ? kDeclaresOneToOne
           : type.ends_with("_AIC_ONLY") || type.ends_with("_AIC_1_0") ? kDeclaresCube
                                                                       : kDeclaresVector;
  }
  if (word == "DeclareKernelTypeOfKey" || word == "KernelTypeOfSelection") return kTypeOfKey;
  if (word == "RegisterMatmuls") return tokens[at + 2] == "true" ? kOwnMatmul : kMatmulClient;
  if (kOfCube.contains(word) && IsOneOf(tokens[at + 1], {"(", "<"}))
    return !own.contains(word) || (tokens.Spell(at - 2, "::") && IsOneOf(tokens[at - 3], {"AscendC", "tik2"}))
               ? kCubeWork
               : 0U;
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

// A declaration holds wherever in the entry it stands, and that of a key holds over the default.
void DeclareAtStart(Tokens& tokens, const KernelDefinition& kernel, const char* type) {
  WordSet locals;
  for (const std::string_view call : {"DeclareKernelTypeOfKey", "DeclareKernelType"}) {
    for (size_t at = kernel.parameters; at < tokens.Partner(kernel.body); ++at) {
      if (tokens.IsWord(at) && (IsDeclaredAt(tokens, at) || tokens[at + 1] == "=")) locals.insert(tokens[at]);
      const size_t close = tokens.Partner(at + 1);
      if (tokens[at] != call || close == Tokens::kNone) continue;
      // A variable of the entry is not known yet.
      bool is_known = true;
      for (size_t part = at; part < close; ++part) is_known = is_known && !locals.contains(tokens[part]);
      if (is_known && (UseAt(tokens, at, {}) & (kTypeOfKey | kDeclaresByConstant)) != 0)
        tokens.InsertAfter(kernel.body, Format(" ::foothill::abi::{};", tokens.Text(at, close + 1)));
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
    // Overloads and explicit specializations each get a twin of their own.
    std::string signature = kernel.written_name;
    for (size_t at = kernel.parameters; at < tokens.Partner(kernel.parameters); ++at) signature += tokens[at];
    const std::string name = Format("{}{}_{}", link_name, ReplaceAll(kernel.qualified_name, "::", "_"),
                                    std::hash<std::string>()(signature));
    const size_t open = kernel.template_parameters;
    const bool is_template = kernel.is_template && tokens[open + 1] != ">";
    const std::string head =
        is_template ? Format("template <{}>", list(open, EndOfTemplateArguments(tokens, open),
                                                   "FoothillTemplateArgument", template_arguments))
                    : "extern \"C\"";
    if (is_template) template_arguments = Format("<{}>", template_arguments);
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

// A function, a variable, or a class with all its members.
struct Entity {
  std::string_view scope;
  std::vector<const Declaration*> declarations{};
  WordSet inner{};  // the names that it declares: its own, and those of its members and variables
  uint32_t uses = 0;
  std::set<Entity*> mentioners{};
};

// By name, and then by scope.
using Entities = std::map<std::string_view, std::map<std::string_view, Entity>>;

Entities EntitiesOf(const Tokens& tokens, const std::vector<Declaration>& declarations) {
  WordSet types;
  for (const Declaration& each : declarations) {
    if (each.kind == Declaration::Kind::kType && !each.names.empty()) types.insert(each.names[0]);
  }
  Entities entities;
  for (const Declaration& each : declarations) {
    if (each.names.empty() || tokens.IsOurs(each.begin) || each.scope.starts_with("std::")) continue;
    Entity& entity = entities[types.contains(each.qualifier) ? each.qualifier : each.names[0]][each.scope];
    entity.scope = each.scope;
    entity.declarations.push_back(&each);
  }
  return entities;
}

template <class Visit>
void ForEachWord(const Tokens& tokens, const Entity& entity, const Visit& visit) {
  for (const Declaration* each : entity.declarations) {
    for (size_t at = each->begin; at < each->end; ++at) {
      if (tokens.IsWord(at) && tokens[at - 1] != "." && !tokens.Spell(at - 2, "->")) visit(at);
    }
  }
}

// Of the entities with the word's name, those that it means. If no scope settles that, it means them all.
void NoteMention(const Tokens& tokens, size_t at, std::map<std::string_view, Entity>& named,
                 Entity& mentioner) {
  const bool has_scope = tokens.Spell(at - 2, "::") && tokens.IsWord(at - 3);
  const auto fits = [&](const auto& each) {
    return has_scope ? EndsWithNamespace(each.first, tokens[at - 3])
                     : mentioner.scope.starts_with(each.first);
  };
  const bool is_settled = std::ranges::any_of(named, fits);
  for (auto& each : named) {
    if (!is_settled || fits(each)) each.second.mentioners.insert(&mentioner);
  }
}

// What an entity uses spreads to those that mention it.
void FindUses(const Tokens& tokens, Entities& entities) {
  std::vector<Entity*> pending;
  WordSet own;
  for (auto& [name, scopes] : entities) {
    for (auto& [scope, entity] : scopes) {
      pending.push_back(&entity);
      ForEachWord(tokens, entity, [&](size_t at) {
        if (IsDeclaredAt(tokens, at)) pending.back()->inner.insert(tokens[at]);
      });
      own.insert(entity.inner.begin(), entity.inner.end());
    }
  }
  for (Entity* entity : pending) {
    ForEachWord(tokens, *entity, [&](size_t at) {
      entity->uses |= UseAt(tokens, at, own);
      const auto named = entities.find(tokens[at]);
      if (named != entities.end() && (IsQualified(tokens, at) || !entity->inner.contains(tokens[at])))
        NoteMention(tokens, at, named->second, *entity);
    });
  }
  while (!pending.empty()) {
    const Entity* const entity = pending.back();
    pending.pop_back();
    for (Entity* other : entity->mentioners) {
      if ((entity->uses & ~other->uses) == 0) continue;
      other->uses |= entity->uses;
      pending.push_back(other);
    }
  }
}

}  // namespace

void CoreKinds::Add(const Tokens& tokens, const std::vector<Declaration>& declarations) {
  Entities entities = EntitiesOf(tokens, declarations);
  FindUses(tokens, entities);
  for (const auto& [name, scopes] : entities) {
    for (const auto& [scope, entity] : scopes) has_cube_code_ = has_cube_code_ || HasCubeCores(entity.uses);
  }
  for (const KernelDefinition& kernel : KernelsIn(tokens)) {
    uint32_t& uses = uses_[kernel.qualified_name];
    for (const auto& [scope, entity] : entities[kernel.name]) {
      if (std::ranges::any_of(entity.declarations, [&](const Declaration* each) {
            return each->begin <= kernel.body && kernel.body < each->end;
          }))
        uses |= entity.uses;
    }
    // No entry mentions the selections of ASCENDC_TPL_SEL.
    for (const auto& [scope, entity] : entities["kFoothillTemplateSelections"])
      uses |= entity.uses & kTypeOfKey;
  }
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
