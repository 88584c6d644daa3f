// How the parts of an operator package make themselves known to libnnopbase. Not for operators to use.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The linker defines one of these in each library and program.
extern const char foothill_this_library __asm__("__dso_handle") __attribute__((visibility("hidden")));

#define FOOTHILL_PASTE_NOW(a, b) a##b
#define FOOTHILL_PASTE(a, b) FOOTHILL_PASTE_NOW(a, b)
// Runs a registration, which returns true, as its library loads.
#define FOOTHILL_AT_LOAD [[maybe_unused]] static const bool FOOTHILL_PASTE(foothill_loaded_, __COUNTER__)

#pragma GCC visibility push(default)
namespace foothill::abi {

// Of the classes that packages share with the library. Every release must go on loading version 1; a package
// of a version that the library does not know is refused with a message that says to rebuild it.
inline constexpr int kPackageVersion = 1;

// Two packages may have operators of one name, and each finds its own.
struct Package {
  const void* library;
  int version;
  bool has_cxx11_strings;
};

#if defined(_GLIBCXX_USE_CXX11_ABI) && _GLIBCXX_USE_CXX11_ABI == 0
#define FOOTHILL_THIS_PACKAGE \
  (::foothill::abi::Package{&foothill_this_library, ::foothill::abi::kPackageVersion, false})
#else
#define FOOTHILL_THIS_PACKAGE \
  (::foothill::abi::Package{&foothill_this_library, ::foothill::abi::kPackageVersion, true})
#endif

inline constexpr int32_t kAnyValue = -1;

// One compilation of an operator's kernel, and the calls that it serves.
struct KernelBuild {
  const char* type;
  // For each input and then each output; kAnyValue where the source does not depend on it.
  const int32_t* dtypes;
  const int32_t* formats;
  bool has_key;
  uint64_t key;
  int32_t core_version;                // __CCE_AICORE__, or kAnyValue
  void (*run)(const void* arguments);  // an array of GM_ADDR
};

bool RegisterKernel(const Package& package, const KernelBuild& build) noexcept;

}  // namespace foothill::abi
#pragma GCC visibility pop
