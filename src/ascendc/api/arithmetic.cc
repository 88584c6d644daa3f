// libascendcl: the element-wise vector instructions.
#include "ascendc/api/instruction.h"

namespace foothill::abi {

using namespace ascendc;

namespace {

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

}  // namespace

void Apply(const char* name, Function function, const Lanes& lanes, const Operand& dst, const Operand& first,
           const Operand* second) {
  const Instruction instruction(name, lanes, BitsOf(dst.type));
  if (function == Function::kAxpy) return Axpy(instruction, dst, first, *second);
  if (function == Function::kShiftLeft || function == Function::kShiftRight) {
    const auto bits = Scalar(second->scalar, DTypeOf(*second)).As<int64_t>();
    if (bits < 0 || bits > BitsOf(dst.type))
      instruction.core().Fault("the shift is {}, which is out of range of 0 to {}", bits, BitsOf(dst.type));
  }
  static constexpr uint32_t kZero = 0;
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
