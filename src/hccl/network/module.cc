#include "hccl/network/module.h"

#include <dlfcn.h>

#include <filesystem>

#include "base/debug/sanitizers.h"
#include "base/util/text.h"

namespace foothill::hccl {
namespace {

GlooModule LoadGlooModule() {
  Dl_info own = {};
  dladdr(reinterpret_cast<void*>(&LoadGlooModule), &own);
  const std::filesystem::path path =
      std::filesystem::path(own.dli_fname).replace_filename("libfoothill_gloo.so");
  // PyTorch exports a Gloo of another version, which ours must not bind to. Sanitizers refuse deep binding.
  const bool is_sanitized = __asan_poison_memory_region != nullptr || __tsan_create_fiber != nullptr;
  const int binding = is_sanitized ? 0 : RTLD_DEEPBIND;
  if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | binding))
    return {reinterpret_cast<decltype(GlooModule::connect)>(dlsym(library, "FoothillConnectGloo")), ""};
  return {nullptr,
          Format("the module for collectives across machines is missing: install Gloo (libgloo-dev on "
                 "Debian and Ubuntu), and then Foothill again ({})",
                 static_cast<const char*>(dlerror()))};
}

}  // namespace

const GlooModule& GlooModule::Get() {
  static const GlooModule* const loaded = new GlooModule(LoadGlooModule());
  return *loaded;
}

}  // namespace foothill::hccl
