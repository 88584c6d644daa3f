// Lets torch_npu load beside the CUDA build of PyTorch, which is the package index's default.
//
// libc10_cuda and libtorch_npu each register two keys of PYTORCH_ALLOC_CONF as they load, and the second
// registration aborts the process: "Duplicated key 'pinned_reserve_segment_size_mb'". This library is a
// dependency of libtorch_npu, so it runs between the two, and takes CUDA's keys back. That uses a private
// function of PyTorch 2.13. With any other build, or without that function, nothing happens here.
#include <dlfcn.h>

#include <string>
#include <unordered_set>

#include "clients/torch_npu/libraries.h"

namespace foothill {
namespace {

[[gnu::constructor]] void MakeRoomForAllocatorKeys() {
  if (PathOfLoaded("libtorch_npu.so").empty() || PathOfLoaded("libc10_cuda.so").empty()) return;
  void* c10 = dlopen(PathOfLoaded("libc10.so").c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (c10 == nullptr) return;
  // c10::CachingAllocator::AcceleratorAllocatorConfig::getMutableKeys[abi:cxx11]()
  void* found = dlsym(c10, "_ZN3c1016CachingAllocator26AcceleratorAllocatorConfig14getMutableKeysB5cxx11Ev");
  if (found != nullptr) {
    std::unordered_set<std::string>& keys = reinterpret_cast<std::unordered_set<std::string>& (*)()>(found)();
    for (const char* key : {"pinned_reserve_segment_size_mb", "per_process_memory_fraction"}) keys.erase(key);
  }
  dlclose(c10);
}

}  // namespace
}  // namespace foothill
