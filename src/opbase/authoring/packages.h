// The authored operators of the process, which their packages register as they load.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "base/util/function_ref.h"
#include "cpu_kernel.h"
#include "opbase/authoring/definition.h"
#include "register/op_def_registry.h"

namespace foothill {

// All that one package has registered under one name. It lasts as long as the process.
class AuthoredOperator {
 public:
  // With the functions of IMPL_OP too. Throws if the definition is faulty.
  const Definition& definition() const;

  const void* library = nullptr;
  std::string type;
  std::string file;
  ops::OpDef (*define)(const char* type) = nullptr;
  std::string second_file;  // that defines it again
  abi::HostFunctions functions;
  void (*describe_tiling)(std::vector<abi::TilingStruct>&) = nullptr;
  std::vector<abi::KernelBuild> kernels;
  abi::CpuKernelFunction cpu_kernel = nullptr;
  mutable std::atomic<size_t> tiling_capacity = 0;  // found at the first tiling

 private:
  mutable std::atomic<const Definition*> definition_ = nullptr;
};

// Sets those of `functions` that are null.
void JoinFunctions(abi::HostFunctions& functions, const abi::HostFunctions& more);

// `change` is not called for a package that was built for another version.
void Register(const abi::Package& package, const char* type,
              FunctionRef<void(AuthoredOperator&)> change) noexcept;

// The package's own operator of that name; or else that of the package loaded last, trying the
// installed ones too. Throws if there is none.
const AuthoredOperator& FindOperator(const abi::Package& package, std::string_view type);
abi::CpuKernelFunction FindCpuKernel(const abi::Package& package, std::string_view type);

// Sorted by name. Some are only the names of tiling classes, and have no `define`.
std::vector<const AuthoredOperator*> RegisteredBy(const void* library);

// Loads a library for good, and returns what its abi::Package has for `library`; null if it registers
// nothing.
const void* LoadPackage(const std::string& path);

}  // namespace foothill
