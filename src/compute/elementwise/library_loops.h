// A Loop that calls a function for each element, in place of vector code.
#pragma once

#include <utility>

#include "compute/core/loop.h"

namespace foothill::compute {

template <class T, auto kApply, size_t... kInput>
void EachElement(const Run& run) {
  using Value = std::conditional_t<HalfType<T>, float, T>;
  const int64_t steps[] = {(run.repeats[kInput] ? 0 : int64_t{sizeof(T)})...};
  for (int64_t index = 0; index < run.count; ++index) {
    const auto result = kApply(Convert<Value>(LoadUnaligned<T>(run.in[kInput] + index * steps[kInput]))...);
    StoreUnaligned(Convert<T>(static_cast<Value>(result)), run.out[0] + index * sizeof(T));
  }
}

template <auto kApply, size_t kInputs, class T>
inline constexpr Loop kLibraryLoop = []<size_t... kInput>(std::index_sequence<kInput...>) {
  return Loop{&EachElement<T, kApply, kInput...>, kInputs, kDTypeOf<T>, {(void(kInput), kDTypeOf<T>)...}};
}(std::make_index_sequence<kInputs>());

}  // namespace foothill::compute
