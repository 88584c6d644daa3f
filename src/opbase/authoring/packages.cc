#include "opbase/authoring/packages.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <filesystem>
#include <list>

#include "base/system/files.h"
#include "base/system/process.h"
#include "base/util/error.h"
#include "opbase/authoring/vendors.h"

namespace foothill {
namespace {

struct Packages {
  ForkSafeMutex mutex;
  std::map<std::string, std::list<AuthoredOperator>, std::less<>> by_type;  // in the order of loading
};

bool IsCompatible(const abi::Package& package) {
  const abi::Package ours = FOOTHILL_THIS_PACKAGE;
  return package.version == ours.version && package.has_cxx11_strings == ours.has_cxx11_strings;
}

using Test = bool (*)(const AuthoredOperator&);

const AuthoredOperator* FindLoaded(const void* library, std::string_view type, Test is_wanted) {
  auto& packages = Immortal<Packages>();
  const std::lock_guard lock(packages.mutex);
  const auto found = packages.by_type.find(type);
  if (found == packages.by_type.end()) return nullptr;
  const AuthoredOperator* latest = nullptr;
  for (const AuthoredOperator& each : found->second) {
    if (!is_wanted(each)) continue;
    if (each.library == library) return &each;
    latest = &each;
  }
  return latest;
}

const AuthoredOperator& Find(const abi::Package& package, std::string_view type, Test is_wanted,
                             const char* macro) {
  if (!IsCompatible(package)) {
    Fail(ACLNN_ERR_INNER,
         "the code that calls {} was built for another version of Foothill, or with another "
         "_GLIBCXX_USE_CXX11_ABI; build it again",
         type);
  }
  const AuthoredOperator* found = FindLoaded(package.library, type, is_wanted);
  if (found != nullptr) return *found;
  for (const std::filesystem::path& folder : InstalledPackages()) {
    const std::string library = folder / "op_api/lib/libcust_opapi.so";
    if (!std::filesystem::exists(library)) continue;
    found = FindLoaded(LoadPackage(library), type, is_wanted);
    if (found != nullptr) return *found;
  }
  Fail(ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
       "no package that is loaded, installed or in ASCEND_CUSTOM_OPP_PATH has {} for {}", macro, type);
}

template <class Function>
void FillIn(Function& function, Function otherwise) {
  if (function == nullptr) function = otherwise;
}

}  // namespace

const Definition& AuthoredOperator::definition() const {
  const Definition* known = definition_.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  if (!second_file.empty()) {
    Fail(ACLNN_ERR_INNER, "{}: OP_ADD({}) is also in {}; remove or rename one", second_file, type, file);
  }
  auto made = std::make_unique<Definition>(type, file, define);
  JoinFunctions(made->functions, functions);
  return definition_.compare_exchange_strong(known, made.get(), std::memory_order_acq_rel) ? *made.release()
                                                                                           : *known;
}

void JoinFunctions(abi::HostFunctions& functions, const abi::HostFunctions& more) {
  FillIn(functions.infer_shape, more.infer_shape);
  FillIn(functions.infer_dtype, more.infer_dtype);
  FillIn(functions.tile, more.tile);
  FillIn(functions.prepare_tiling, more.prepare_tiling);
  FillIn(functions.make_compile_info, more.make_compile_info);
}

void Register(const abi::Package& package, const char* type,
              FunctionRef<void(AuthoredOperator&)> change) noexcept {
  if (!IsCompatible(package)) return;
  auto& packages = Immortal<Packages>();
  const std::lock_guard lock(packages.mutex);
  std::list<AuthoredOperator>& namesakes = packages.by_type[type];
  const auto found = std::ranges::find(namesakes, package.library, &AuthoredOperator::library);
  AuthoredOperator& entry = found != namesakes.end() ? *found : namesakes.emplace_back();
  entry.library = package.library;
  entry.type = type;
  change(entry);
}

const AuthoredOperator& FindOperator(const abi::Package& package, std::string_view type) {
  return Find(package, type, [](const AuthoredOperator& each) { return each.define != nullptr; }, "OP_ADD");
}

abi::CpuKernelFunction FindCpuKernel(const abi::Package& package, std::string_view type) {
  const Test has_kernel = [](const AuthoredOperator& each) { return each.cpu_kernel != nullptr; };
  return Find(package, type, has_kernel, "REGISTER_CPU_KERNEL").cpu_kernel;
}

std::vector<const AuthoredOperator*> RegisteredBy(const void* library) {
  auto& packages = Immortal<Packages>();
  const std::lock_guard lock(packages.mutex);
  std::vector<const AuthoredOperator*> operators;
  for (const auto& [type, namesakes] : packages.by_type) {
    for (const AuthoredOperator& each : namesakes) {
      if (each.library == library) operators.push_back(&each);
    }
  }
  return operators;
}

const void* LoadPackage(const std::string& path) {
  CheckLibraryIsWhole(path);
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  link_map* loaded = nullptr;
  if (handle == nullptr || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0) {
    Fail(ACL_ERROR_INVALID_FILE, "cannot load {}", dlerror());
  }
  std::vector<const void*> libraries;
  {
    auto& packages = Immortal<Packages>();
    const std::lock_guard lock(packages.mutex);
    for (const auto& [type, namesakes] : packages.by_type) {
      for (const AuthoredOperator& each : namesakes) libraries.push_back(each.library);
    }
  }
  // Outside the lock, since a library that is loading holds the loader's and wants ours.
  for (const void* library : libraries) {
    Dl_info symbol{};
    link_map* owner = nullptr;
    if (dladdr1(library, &symbol, reinterpret_cast<void**>(&owner), RTLD_DL_LINKMAP) != 0 && owner == loaded)
      return library;
  }
  return nullptr;
}

}  // namespace foothill
