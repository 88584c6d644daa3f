// Which cores a kernel runs on. The vendor's compiler settles that before the kernel starts, from its
// declaration or else from the instructions that it uses, and compiles a kernel once for each kind of core.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/cc/declarations.h"

namespace foothill::cli {

class CoreKinds {
 public:
  // Learns what the kernels of one compilation use, in their bodies and in all that those name.
  void Add(const Tokens& tokens, const std::vector<Declaration>& declarations);

  bool HasKernels() const { return !uses_.empty(); }
  // Whether a kernel does; and whether any function is for them.
  bool UsesCubeCores() const;
  bool HasCubeCode() const { return has_cube_code_; }

  // For a source that is compiled once: each kernel that declares no cores starts by declaring those that it
  // needs.
  void Declare(Tokens& tokens, bool has_separate_cores) const;

  // For one that is compiled twice. A kernel of the first passes its cube cores on to a function of the
  // second, whose name has `link_name` in it.
  void LinkVectorHalf(Tokens& tokens, const std::string& link_name) const;
  void LinkCubeHalf(Tokens& tokens, const std::string& link_name) const;

 private:
  uint32_t UsesOf(const std::string& kernel) const;

  std::map<std::string, uint32_t> uses_;  // by a kernel's qualified name
  bool has_cube_code_ = false;
};

}  // namespace foothill::cli
