#include "hccl/network/module.h"

#include <dlfcn.h>

#include <filesystem>

#include "base/util/text.h"

namespace foothill::hccl {
namespace {

// The table of gloo::Context's virtual functions, which every release exports.
constexpr const char* kSymbolOfAnyGloo = "_ZTVN4gloo7ContextE";

GlooModule LoadGlooModule() {
  Dl_info own = {};
  dladdr(kSymbolOfAnyGloo, &own);
  const std::filesystem::path path =
      std::filesystem::path(own.dli_fname).replace_filename("libfoothill_gloo.so");
  // PyTorch exports a Gloo of another version, which ours must not bind to. Sanitizers refuse deep binding,
  // so it is used only then.
  const int binding = dlsym(RTLD_DEFAULT, kSymbolOfAnyGloo) != nullptr ? RTLD_DEEPBIND : 0;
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
