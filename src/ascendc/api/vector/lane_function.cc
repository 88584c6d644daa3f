#include "ascendc/api/vector/lane_function.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/system/process.h"
#include "compute/elementwise/elementwise.h"

namespace foothill::ascendc {
namespace {

// Null for a function that has no loop of its own.
compute::loops::Loops* LoopsOf(abi::Function function) {
  using enum abi::Function;
  using namespace compute::loops;
  static constexpr auto kLoops = [] {
    const std::pair<abi::Function, Loops*> pairs[] = {{kAdd, Add},
                                                      {kSub, Add},
                                                      {kAxpy, Add},
                                                      {kMul, Mul},
                                                      {kDiv, Div},
                                                      {kMax, Maximum},
                                                      {kRelu, Maximum},
                                                      {kMin, Minimum},
                                                      {kAnd, BitwiseAnd},
                                                      {kOr, BitwiseOr},
                                                      {kXor, BitwiseXor},
                                                      {kNot, BitwiseNot},
                                                      {kGelu, ExactGeluTanh},
                                                      {kLeakyRelu, LeakyRelu},
                                                      {kShiftLeft, ShiftLeft},
                                                      {kShiftRight, ShiftRight},
                                                      {kAbs, Abs},
                                                      {kSign, Sign},
                                                      {kRound, Round},
                                                      {kCeil, Ceil},
                                                      {kFloor, Floor},
                                                      {kTrunc, Trunc},
                                                      {kSqrt, Sqrt},
                                                      {kRsqrt, Rsqrt},
                                                      {kReciprocal, Reciprocal},
                                                      {kExp, ExactExp},
                                                      {kLog, ExactLog},
                                                      {kSin, ExactSin},
                                                      {kCos, ExactCos},
                                                      {kAtan, ExactAtan},
                                                      {kTanh, ExactTanh},
                                                      {kSigmoid, ExactSigmoid},
                                                      {kErf, ExactErf},
                                                      {kTan, Tan},
                                                      {kAsin, Asin},
                                                      {kAcos, Acos},
                                                      {kSinh, Sinh},
                                                      {kCosh, Cosh},
                                                      {kAsinh, Asinh},
                                                      {kAcosh, Acosh},
                                                      {kAtanh, Atanh},
                                                      {kErfc, Erfc},
                                                      {kLog2, Log2},
                                                      {kLog10, Log10},
                                                      {kFrac, Frac}};
    std::array<Loops*, UINT8_MAX + 1> by_number{};
    for (const auto& [each, loops] : pairs) by_number.at(static_cast<size_t>(each)) = loops;
    return by_number;
  }();
  return kLoops[static_cast<size_t>(function)];
}

// The operators' own loops are within 1 ULP of a half. Their GELU differs at -infinity.
compute::loops::Loops* LoopsOf(abi::Function function, DType dtype) {
  using namespace compute::loops;
  Loops* const loops = LoopsOf(function);
  if (dtype != DType::kFloat16) return loops;
  static constexpr std::pair<Loops*, Loops*> kQuicker[] = {
      {ExactExp, Exp},   {ExactLog, Log},   {ExactSin, Sin}, {ExactCos, Cos},
      {ExactAtan, Atan}, {ExactTanh, Tanh}, {ExactErf, Erf}, {ExactSigmoid, Sigmoid}};
  for (const auto& [exact, quicker] : kQuicker) {
    if (loops == exact) return quicker;
  }
  return loops;
}

void RunDense(const compute::Loop& loop, void* out, const Sources& in, const Repeats& repeats, int64_t count,
              const compute::Parameters* parameters) {
  compute::RunLoop(loop,
                   {{static_cast<std::byte*>(out)},
                    {reinterpret_cast<const std::byte*>(in[0]), reinterpret_cast<const std::byte*>(in[1])},
                    {repeats[0], repeats[1]},
                    count,
                    parameters,
                    false});
}

}  // namespace

bool LaneFunction::Exists(abi::Function function) {
  return function == abi::Function::kCopy || LoopsOf(function) != nullptr;
}

LaneFunction::LaneFunction(abi::Function function, DType dtype)
    : loop_(function == abi::Function::kCopy ? &compute::CastLoop(dtype, dtype)
                                             : &LoopsOf(function, dtype)().uniform[dtype]) {
  widens_ = loop_->blocks == nullptr;
  if (widens_) loop_ = &LoopsOf(function, dtype)().uniform[DType::kFloat32];
  if (function == abi::Function::kAdd || function == abi::Function::kSub)
    SetParameter(Scalar::Of(function == abi::Function::kAdd ? 1 : -1));
}

void LaneFunction::operator()(uint8_t* out, const Sources& in, const Repeats& repeats, int64_t count) const {
  if (!widens_) return RunDense(*loop_, out, in, repeats, count, &parameters_);
  constexpr int64_t kPart = 512;
  for (int64_t at = 0; at < count; at += kPart) {
    float floats[kPart];
    const int64_t part = std::min(kPart, count - at);
    ConvertRun(DType::kFloat32, floats, DType::kFloat16, in[0] + at * sizeof(Float16), part);
    RunDense(*loop_, floats, {reinterpret_cast<const uint8_t*>(floats)}, {}, part, &parameters_);
    ConvertRun(DType::kFloat16, out + at * sizeof(Float16), DType::kFloat32, floats, part);
  }
}

void ConvertRun(DType to, void* out, DType from, const void* in, int64_t count) {
  RunDense(compute::CastLoop(to, from), out, {static_cast<const uint8_t*>(in)}, {}, count, nullptr);
}

void SaturateRun(DType dtype, uint8_t* values, int64_t count) {
  compute::Saturate({reinterpret_cast<std::byte*>(values), dtype, Layout::Dense(Shape::Of({count}))});
}

void CombineAtomically(abi::Atomic mode, DType dtype, uint8_t* target, const uint8_t* source, uint64_t size) {
  struct AtomicLock : ForkSafeMutex {};
  const LaneFunction combine(mode == abi::Atomic::kAdd   ? abi::Function::kAdd
                             : mode == abi::Atomic::kMax ? abi::Function::kMax
                                                         : abi::Function::kMin,
                             dtype);
  const std::lock_guard<std::mutex> lock(Immortal<AtomicLock>());
  combine(target, {target, source}, {}, static_cast<int64_t>(size) / SizeOf(dtype));
}

}  // namespace foothill::ascendc
