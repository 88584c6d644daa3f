#include "cli/c_headers.h"

#include "base/util/text.h"

namespace foothill::cli {

std::string TwoCalls(const std::string& name, const std::vector<std::string>& parameters,
                     const std::string& comment) {
  std::string list;
  for (const std::string& parameter : parameters) list += Format("\n    {},", parameter);
  return Format(
      "/* {} */\nACLNN_API aclnnStatus {}GetWorkspaceSize({}\n    uint64_t* workspaceSize, aclOpExecutor** "
      "executor);\n"
      "ACLNN_API aclnnStatus {}(\n    void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, "
      "aclrtStream stream);\n\n",
      comment, name, list, name);
}

std::string CHeader(const std::string& guard, const std::string& comment, const std::string& declarations) {
  return Format(
      "/* {} */\n#ifndef {}\n#define {}\n\n#include \"aclnn/aclnn_base.h\"\n\n"
      "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n{}#ifdef __cplusplus\n}\n#endif\n\n#endif\n",
      comment, guard, guard, declarations);
}

}  // namespace foothill::cli
