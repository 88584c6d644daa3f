// Turns a functor into a LoopFamily. Beside what loop_builder.h asks for, it has kTypes.
#pragma once

#include "compute/simd/arithmetic.h"
#include "compute/simd/loop_builder.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {

struct Functor {
  static constexpr int kParameters = 0;
};

template <class T, size_t>
using Repeated = T;

// The result has the inputs' type, unless it is given.
template <class Op, size_t kInputs, class Result = void>
consteval LoopFamily Family(std::string_view name) {
  LoopFamily family = {.name = name, .uniform = {}, .wide_second = {}};
  ForEachElementType([&]<class T>(DType dtype) {
    if constexpr (Op::kTypes.Has(kDTypeOf<T>)) {
      using Out = std::conditional_t<std::is_void_v<Result>, T, Result>;
      family.uniform[dtype] = []<size_t... kInput>(std::index_sequence<kInput...>) {
        return kLoopOf<Op, Out, Repeated<T, kInput>...>;
      }(std::make_index_sequence<kInputs>());
      if constexpr (kInputs == 2 && std::is_void_v<Result>)
        family.wide_second[dtype] = kLoopOf<Op, T, T, Widened<T>>;
    }
  });
  return family;
}

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
