// libascendcl: kernels that a program loads from a file and finds by name. Such a file is a shared library
// with a function foothill_describe_<kernel> for each.
#include <dlfcn.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <list>
#include <map>
#include <vector>

#include "acl/acl_rt.h"
#include "base/system/files.h"
#include "base/util/error.h"
#include "base/util/handle_pool.h"
#include "foothill/ascendc/description.h"

namespace foothill {
namespace {

struct BinaryKernel {
  const char* name;
  const abi::KernelDescription* description;
  std::vector<const void*>* argument_lists;  // of its binary
};

struct KernelArguments {
  const BinaryKernel* kernel;
  std::list<std::vector<std::byte>> values{};  // the address of each is its aclrtParamHandle
  bool is_final = false;
};

struct KernelBinary {
  static constexpr const char* kNoun = "kernel binary";

  std::string path;
  void* library;  // never unloaded, since queued launches and reports refer to it
  std::map<std::string, BinaryKernel*> kernels{};
  std::vector<const void*> argument_lists{};
};

template <class Object>
HandlePool<Object>& BinaryPool() {
  return Immortal<HandlePool<Object>>();
}

template <class Object>
Object& BehindHandle(const void* handle, const char* name) {
  Object* object = BinaryPool<Object>().Find(NotNull(handle, name));
  if (object == nullptr)
    Fail({Mistake::kDeadHandle, handle}, ACL_ERROR_INVALID_PARAM,
         "{} is no such handle, or its binary was unloaded", name);
  return *object;
}

template <class Body>
aclError BinaryCall(const char* function, const Body& body) {
  struct Lock : ForkSafeMutex {};
  return ApiCall(function, [&] {
    const std::lock_guard<ForkSafeMutex> lock(Immortal<Lock>());
    body();
  });
}

std::vector<std::byte> ValueFor(const BinaryKernel& kernel, size_t index, const void* value, size_t size) {
  const abi::KernelDescription& description = *kernel.description;
  if (index >= description.parameter_count)
    Fail(ACL_ERROR_INVALID_PARAM, "{} has only {} parameters", kernel.name, description.parameter_count);
  if (size != description.parameters[index].size) {
    Fail(ACL_ERROR_INVALID_PARAM, "paramSize is {}, but the parameter {} of {} has {} bytes", size,
         description.names[index], kernel.name, description.parameters[index].size);
  }
  const auto* bytes = static_cast<const std::byte*>(NotNull(value, "param"));
  return {bytes, bytes + size};
}

// The loader takes a rebuilt file for the one that it has under that name, so each file gets another
// spelling.
std::filesystem::path NameForLoader(const std::filesystem::path& path) {
  struct stat file = {};
  if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode))
    Fail(ACL_ERROR_INVALID_FILE, "there is no file {}", path.lexically_normal().string());
  struct Files : ForkSafeMutex {
    std::map<std::string, std::vector<ino_t>> by_path;
  };
  auto& files = Immortal<Files>();
  const std::lock_guard<ForkSafeMutex> lock(files);
  std::vector<ino_t>& earlier = files.by_path[path];
  const size_t number = std::ranges::find(earlier, file.st_ino) - earlier.begin();
  if (number == earlier.size()) earlier.push_back(file.st_ino);
  return std::string(number, '/') + path.string();
}

void RefuseOptions(const void* options, const char* name) {
  if (options != nullptr) Fail(ACL_ERROR_FEATURE_UNSUPPORTED, "Foothill takes only null for {}", name);
}

}  // namespace
}  // namespace foothill

using namespace foothill;

aclError aclrtBinaryLoadFromFile(const char* binPath, aclrtBinaryLoadOptions* options,
                                 aclrtBinHandle* binHandle) {
  return ApiCall(__func__, [&] {
    NotNull(binHandle, "binHandle");
    RefuseOptions(options, "options");
    const auto path = NameForLoader(std::filesystem::current_path() / NotNull(binPath, "binPath"));
    CheckLibraryIsWhole(path);
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) {
      Fail(ACL_ERROR_INVALID_FILE,
           "cannot load {}; the file must come from Foothill's ascendc_fatbin_library, and not from a "
           "device's "
           "compiler",
           dlerror());
    }
    *binHandle = BinaryPool<KernelBinary>().Create(KernelBinary{binPath, library});
  });
}

aclError aclrtBinaryUnLoad(aclrtBinHandle binHandle) {
  return BinaryCall(__func__, [&] {
    const auto& binary = BehindHandle<KernelBinary>(binHandle, "binHandle");
    for (const void* list : binary.argument_lists) BinaryPool<KernelArguments>().Destroy(list);
    for (const auto& [name, kernel] : binary.kernels) BinaryPool<BinaryKernel>().Destroy(kernel);
    BinaryPool<KernelBinary>().Destroy(binHandle);
  });
}

aclError aclrtBinaryGetFunction(aclrtBinHandle binHandle, const char* kernelName,
                                aclrtFuncHandle* funcHandle) {
  return BinaryCall(__func__, [&] {
    auto& binary = BehindHandle<KernelBinary>(binHandle, "binHandle");
    NotNull(funcHandle, "funcHandle");
    const std::string name = NotNull(kernelName, "kernelName");
    using Describe = const abi::KernelDescription*();
    auto* describe =
        reinterpret_cast<Describe*>(dlsym(binary.library, ("foothill_describe_" + name).c_str()));
    if (describe == nullptr)
      Fail(ACL_ERROR_INVALID_PARAM, "{} has no kernel named {} that is not a template", binary.path, name);
    BinaryKernel*& kernel = binary.kernels[name];
    if (kernel == nullptr)
      kernel =
          BinaryPool<BinaryKernel>().Create(BinaryKernel{Interned(name), describe(), &binary.argument_lists});
    *funcHandle = kernel;
  });
}

aclError aclrtKernelArgsInit(aclrtFuncHandle funcHandle, aclrtArgsHandle* argsHandle) {
  return BinaryCall(__func__, [&] {
    const auto& kernel = BehindHandle<BinaryKernel>(funcHandle, "funcHandle");
    NotNull(argsHandle, "argsHandle");
    *argsHandle = BinaryPool<KernelArguments>().Create(KernelArguments{&kernel});
    kernel.argument_lists->push_back(*argsHandle);
  });
}

aclError aclrtKernelArgsAppend(aclrtArgsHandle argsHandle, void* param, size_t paramSize,
                               aclrtParamHandle* paramHandle) {
  return BinaryCall(__func__, [&] {
    auto& arguments = BehindHandle<KernelArguments>(argsHandle, "argsHandle");
    NotNull(paramHandle, "paramHandle");
    *paramHandle = &arguments.values.emplace_back(
        ValueFor(*arguments.kernel, arguments.values.size(), param, paramSize));
  });
}

aclError aclrtKernelArgsParaUpdate(aclrtArgsHandle argsHandle, aclrtParamHandle paramHandle, void* param,
                                   size_t paramSize) {
  return BinaryCall(__func__, [&] {
    auto& arguments = BehindHandle<KernelArguments>(argsHandle, "argsHandle");
    const auto value = std::ranges::find(arguments.values, paramHandle, [](auto& each) { return &each; });
    if (value == arguments.values.end())
      Fail(ACL_ERROR_INVALID_PARAM, "paramHandle is not of this argsHandle");
    *value = ValueFor(*arguments.kernel, std::distance(arguments.values.begin(), value), param, paramSize);
    arguments.is_final = false;
  });
}

aclError aclrtKernelArgsFinalize(aclrtArgsHandle argsHandle) {
  return BinaryCall(__func__, [&] {
    auto& arguments = BehindHandle<KernelArguments>(argsHandle, "argsHandle");
    const BinaryKernel& kernel = *arguments.kernel;
    if (arguments.values.size() < kernel.description->parameter_count) {
      Fail(ACL_ERROR_INVALID_PARAM, "{} has {} parameters, but only {} were appended", kernel.name,
           kernel.description->parameter_count, arguments.values.size());
    }
    arguments.is_final = true;
  });
}

aclError aclrtLaunchKernelWithConfig(aclrtFuncHandle funcHandle, uint32_t blockDim, aclrtStream stream,
                                     aclrtLaunchKernelCfg* cfg, aclrtArgsHandle argsHandle, void* reserve) {
  BinaryKernel kernel = {};
  std::list<std::vector<std::byte>> values;
  std::vector<const void*> addresses;
  const aclError status = BinaryCall(__func__, [&] {
    kernel = BehindHandle<BinaryKernel>(funcHandle, "funcHandle");
    const auto& arguments = BehindHandle<KernelArguments>(argsHandle, "argsHandle");
    RefuseOptions(cfg, "cfg");
    RefuseOptions(reserve, "reserve");
    if (arguments.kernel->description != kernel.description)
      Fail(ACL_ERROR_INVALID_PARAM, "argsHandle was made for {}, not for {}", arguments.kernel->name,
           kernel.name);
    if (!arguments.is_final) Fail(ACL_ERROR_INVALID_PARAM, "argsHandle needs aclrtKernelArgsFinalize first");
    values = arguments.values;
    for (const std::vector<std::byte>& value : values) addresses.push_back(value.data());
  });
  if (status != ACL_SUCCESS) return status;
  return kernel.description->launch(kernel.name, {blockDim, nullptr, stream}, addresses.data());
}
