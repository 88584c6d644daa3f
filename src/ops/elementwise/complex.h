// For operators that have other loops for complex numbers than for real ones.
#pragma once

#include "compute/elementwise/complex_loops.h"
#include "ops/core/pointwise.h"

namespace foothill {

inline constexpr DTypeSet kInexactTypes = kFloatTypes | kComplexTypes;
// All that have a negative.
inline constexpr DTypeSet kSignedSumTypes = kNumberTypes | kComplexTypes;

inline bool IsComplex(Terms terms) { return kComplexTypes.Has(ResultType(terms)); }

inline void PlanRealOrComplex(Planner& planner, loops::Loops& real, loops::Loops& complex, Terms terms,
                              const Tensor& out) {
  Pointwise(IsComplex(terms) ? complex : real).Plan(planner, terms, out);
}

}  // namespace foothill
