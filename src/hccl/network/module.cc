#include "hccl/network/module.h"

#include <dlfcn.h>

#include <filesystem>

#include "base/util/text.h"

namespace foothill::hccl {
namespace {

// gloo::Context::createUnboundBuffer
constexpr const char* kSymbolOfAnyGloo = "_ZN4gloo7Context19createUnboundBufferEPvm";

// As by tcmalloc or a sanitizer.
bool IsAllocatorReplaced() {
  Dl_info allocator = {};
  dladdr(dlsym(RTLD_DEFAULT, "free"), &allocator);
  return !std::filesystem::path(allocator.dli_fname).filename().string().starts_with("libc.so");
}

// PyTorch exports a Gloo of another version. Where that is global, ours is kept from it by deep binding. That
// also passes over another allocator, so the two cannot be combined.
GlooModule LoadGlooModule() {
  Dl_info own = {};
  dladdr(kSymbolOfAnyGloo, &own);
  const std::filesystem::path path =
      std::filesystem::path(own.dli_fname).replace_filename("libfoothill_gloo.so");
  void* const program = dlopen(nullptr, RTLD_NOW);
  const bool has_other_gloo = dlsym(program, kSymbolOfAnyGloo) != nullptr;
  if (has_other_gloo && IsAllocatorReplaced()) {
    return {nullptr,
            "the module for collectives across machines cannot be loaded into a program that has both a Gloo "
            "of its own and another malloc; remove that from LD_PRELOAD"};
  }
  if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | (has_other_gloo ? RTLD_DEEPBIND : 0)))
    return {reinterpret_cast<decltype(GlooModule::connect)>(dlsym(library, "FoothillConnectGloo")), ""};
  return {nullptr,
          Format("the module for collectives across machines is missing: install Gloo (libgloo-dev on "
                 "Debian and Ubuntu), and then build Foothill from source ({})",
                 static_cast<const char*>(dlerror()))};
}

}  // namespace

const GlooModule& GlooModule::Get() {
  static const GlooModule* const loaded = new GlooModule(LoadGlooModule());
  return *loaded;
}

}  // namespace foothill::hccl
