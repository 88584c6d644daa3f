// A family's table of inner loops, of which a *_simd.cc file defines one for each instruction set.
#pragma once

#include <array>

namespace foothill::compute {

// The one for the instruction set in the settings, given those of the baseline, AVX2 and AVX-512.
const void* ForActiveIsa(const std::array<const void*, 3>& tables);

}  // namespace foothill::compute

// In namespace foothill::compute, declares k<Name> for a *_simd.cc file to define as a constinit constant,
// and defines Active<Name>(). They are weak, since a build may leave out an instruction set.
#define FOOTHILL_PER_ISA(Type, Name)                                                                       \
  namespace baseline {                                                                                     \
  extern const Type k##Name;                                                                               \
  }                                                                                                        \
  namespace avx2 {                                                                                         \
  [[gnu::weak]] extern const Type k##Name;                                                                 \
  }                                                                                                        \
  namespace avx512 {                                                                                       \
  [[gnu::weak]] extern const Type k##Name;                                                                 \
  }                                                                                                        \
  inline const Type& Active##Name() {                                                                      \
    static const void* const table = ForActiveIsa({&baseline::k##Name, &avx2::k##Name, &avx512::k##Name}); \
    return *static_cast<const Type*>(table);                                                               \
  }
