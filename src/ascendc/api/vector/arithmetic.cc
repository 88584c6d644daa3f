// libascendcl: the element-wise vector instructions.
#include <cmath>

#include "ascendc/api/vector/instruction.h"

namespace foothill::abi {

using namespace ascendc;

namespace {

constexpr uint32_t kZero = 0;

// dst is also the first source, and src may be narrower than it.
void Axpy(const Instruction& instruction, const Operand& dst, const Operand& src, const Operand& scalar) {
  LaneFunction add_scaled(Function::kAxpy, DTypeOf(dst));
  add_scaled.SetParameter({scalar.scalar, DTypeOf(scalar)});
  instruction.Map(
      dst, dst, &src, [&](uint8_t* out, const Sources& in, const Repeats& /*repeats*/, int64_t count) {
        if (src.type == dst.type) return add_scaled(out, in, {}, count);
        Register widened;
        for (int64_t at = 0; at < count; at += instruction.lanes()) {
          const int64_t part = std::min(instruction.lanes(), count - at);
          ConvertRun(DType::kFloat32, widened.bytes, DType::kFloat16, in[1] + at * sizeof(Float16), part);
          add_scaled(out + at * sizeof(float), {in[0] + at * sizeof(float), widened.bytes}, {}, part);
        }
      });
}

void AddRelu(const Instruction& instruction, Function sum, const Operand& dst, const Operand& first,
             const Operand& second) {
  const LaneFunction add(sum, DTypeOf(dst));
  const LaneFunction larger(Function::kMax, DTypeOf(dst));
  instruction.Map(dst, first, &second,
                  [&](uint8_t* out, const Sources& in, const Repeats& repeats, int64_t count) {
                    add(out, in, repeats, count);
                    larger(out, {out, reinterpret_cast<const uint8_t*>(&kZero)}, {false, true}, count);
                  });
}

bool ReadsResult(Function function) {
  using enum Function;
  return function == kMulAddDst || function == kMulAddRelu || function == kFusedMulAdd ||
         function == kFusedMulAddRelu;
}

// `old` is the lane of dst. A product is not rounded before it is added.
double CombinedLane(Function function, double x, double y, double old, double deq_scale) {
  const auto relu = [](double value) { return value < 0 ? 0 : value; };
  switch (function) {
    case Function::kMul:
      return x * y;
    case Function::kAddRelu:
      return relu(x + y);
    case Function::kSubRelu:
      return relu(x - y);
    case Function::kAddDeqRelu:
      return relu((x + y) * deq_scale);
    case Function::kMulAddDst:
      return x * y + old;
    case Function::kMulAddRelu:
      return relu(x * y + old);
    case Function::kFusedMulAdd:
      return x * old + y;
    case Function::kFusedMulAddRelu:
      return relu(x * old + y);
    case Function::kPower:
      return std::pow(static_cast<float>(x), static_cast<float>(y));
    default:
      return std::fmod(x, y);
  }
}

// One lane at a time, in float.
void ApplyToFloats(const Instruction& instruction, Function function, const Operand& dst,
                   const Operand& first, const Operand& second) {
  if (instruction.repeats() == 0) return;
  const Operand out = instruction.Checked("dst", dst, true);
  const Operand a = instruction.Checked("src0", first, false);
  const Operand b = instruction.Checked("src1", second, false);
  instruction.core().PublishOperation(Pipe::kVector, [&](Operation& operation) {
    operation.is_lanewise = true;
    instruction.DescribeWrite(operation, out);
    instruction.DescribeRead(operation, "src0", a, true);
    instruction.DescribeRead(operation, "src1", b, true);
    if (ReadsResult(function)) instruction.DescribeRead(operation, "dst", out, true);
  });
  for (int64_t repeat = 0; repeat < instruction.repeats(); ++repeat) {
    Floats x = LoadFloats(instruction, a, repeat);
    const Floats y = LoadFloats(instruction, b, repeat);
    const Floats old = ReadsResult(function) ? LoadFloats(instruction, out, repeat) : Floats{};
    for (int64_t lane = 0; lane < instruction.lanes(); ++lane)
      x[lane] = static_cast<float>(
          CombinedLane(function, x[lane], y[lane], old[lane], instruction.core().state.deq_scale));
    Register results;
    if (BitsOf(dst.type) < BitsOf(first.type)) {
      CastRun(dst.type, results.bytes, Type::kFloat, reinterpret_cast<const uint8_t*>(x.data()),
              instruction.lanes(), AscendC::RoundMode::CAST_NONE);
    } else {
      ConvertRun(DTypeOf(dst), results.bytes, DType::kFloat32, x.data(), instruction.lanes());
    }
    instruction.Store(out, repeat, results);
  }
}

}  // namespace

void Apply(const char* name, Function function, const Lanes& lanes, const Operand& dst, const Operand& first,
           const Operand* second) {
  const bool converts = first.type != dst.type;
  Instruction instruction(name, lanes,
                          std::max<int64_t>(BitsOf(dst.type), converts ? BitsOf(first.type) : 16));
  if (function != Function::kCopy) instruction.SaturateResults();
  instruction.core().Publish(&BlockObserver::OnInstruction,
                             TypedInstruction{name, DTypeOf(dst), DTypeOf(first)});
  if (function == Function::kAxpy) return Axpy(instruction, dst, first, *second);
  if (!converts && (function == Function::kAddRelu || function == Function::kSubRelu))
    return AddRelu(instruction, function == Function::kAddRelu ? Function::kAdd : Function::kSub, dst, first,
                   *second);
  if (converts || !LaneFunction::Exists(function))
    return ApplyToFloats(instruction, function, dst, first, *second);
  if (function == Function::kShiftLeft || function == Function::kShiftRight) {
    const auto bits = Scalar(second->scalar, DTypeOf(*second)).As<int64_t>();
    if (bits < 0 || bits > BitsOf(dst.type))
      instruction.core().Fault("the shift is {}, which is out of range of 0 to {}", bits, BitsOf(dst.type));
  }

  const Operand zero = {{}, dst.type, 0, 0, &kZero};
  // Kernels use these to mask undefined bits away.
  const bool is_masking = function == Function::kAnd || function == Function::kOr;
  instruction.Map(dst, first, function == Function::kRelu ? &zero : second,
                  LaneFunction(function, DTypeOf(dst)), !is_masking);
}

void Progression(const char* name, const Lanes& lanes, const Operand& dst, const void* first,
                 const void* step) {
  const Instruction instruction(name, lanes, BitsOf(dst.type));
  const Operand out = instruction.Checked("dst", dst, true);
  instruction.core().PublishOperation(
      Pipe::kVector, [&](Operation& operation) { instruction.DescribeWrite(operation, out); });
  const DType dtype = DTypeOf(dst);
  const auto start = Scalar(first, dtype).As<double>();
  const auto distance = Scalar(step, dtype).As<double>();
  for (int64_t repeat = 0; repeat < instruction.repeats(); ++repeat) {
    std::array<double, kMaxLanes> exact;
    for (int64_t lane = 0; lane < instruction.lanes(); ++lane)
      exact[lane] = start + distance * static_cast<double>(repeat * instruction.lanes() + lane);
    Register values;
    if (KindOf(dtype) == NumberKind::kFloat) {
      ConvertRun(dtype, values.bytes, DType::kFloat64, exact.data(), instruction.lanes());
    } else {  // by way of int64, so that it wraps
      ConvertRun(DType::kInt64, exact.data(), DType::kFloat64, exact.data(), instruction.lanes());
      ConvertRun(dtype, values.bytes, DType::kInt64, exact.data(), instruction.lanes());
    }
    instruction.Store(out, repeat, values);
  }
}

}  // namespace foothill::abi
