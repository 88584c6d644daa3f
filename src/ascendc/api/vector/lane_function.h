// The operators' loops, as instructions run them on dense runs. Nothing here may own memory, since a fault
// unwinds nothing.
#pragma once

#include <array>
#include <cstdint>

#include "ascendc/core.h"
#include "compute/elementwise/loops.h"

namespace foothill::ascendc {

using Sources = std::array<const uint8_t*, 2>;
using Repeats = std::array<bool, 2>;

// One of the element-wise functions, on dense runs. A source may be one value that repeats.
class LaneFunction {
 public:
  static bool Exists(abi::Function function);
  LaneFunction(abi::Function function, DType dtype);
  explicit LaneFunction(const compute::Loop& loop) : loop_(&loop) {}
  void SetParameter(const Scalar& value) { parameters_[0] = value.To(WidenedDType(loop_->in[0])); }
  void operator()(uint8_t* out, const Sources& in, const Repeats& repeats, int64_t count) const;

 private:
  const compute::Loop* loop_;
  bool widens_ = false;  // a function of one half, which has only a loop for float
  compute::Parameters parameters_;
};

// Converts a dense run by the rules of Convert.
void ConvertRun(DType to, void* out, DType from, const void* in, int64_t count);

// The same by the rules of Cast.
void CastRun(abi::Type to, uint8_t* out, abi::Type from, const uint8_t* in, int64_t count,
             AscendC::RoundMode mode);

// As compute::Saturate, on a dense run.
void SaturateRun(DType dtype, uint8_t* values, int64_t count);

// target = target combined with source, under the one lock of all atomics.
void CombineAtomically(abi::Atomic mode, DType dtype, uint8_t* target, const uint8_t* source, uint64_t size);

}  // namespace foothill::ascendc
