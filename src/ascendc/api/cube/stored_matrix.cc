#include "ascendc/api/cube/stored_matrix.h"

#include <algorithm>
#include <cmath>

#include "ascendc/cube_product.h"
#include "base/settings.h"
#include "compute/elementwise/elementwise.h"

namespace foothill::ascendc {
namespace {

Use& AddRuns(Use& use, const StoredMatrix& matrix) {
  matrix.layout.ForEachRun(matrix.Window(), [&](int64_t offset, int64_t /*row*/, int64_t /*at*/,
                                                int64_t size) { use.Add(matrix.place.data + offset, size); });
  return use;
}

// `values` is a dense copy of the sums, in float.
void Scale(const View& values, const StoredMatrix& out, const ResultRule& rule) {
  const bool has_offset = BitsOf(out.type) == 8;
  auto* value = reinterpret_cast<float*>(values.data);
  for (int64_t row = 0; row < out.rows; ++row) {
    for (int64_t col = out.col; col < out.col + out.cols; ++col, ++value) {
      if (rule.has_relu && *value < 0) *value = 0;
      if (!rule.is_scaled) continue;
      const uint64_t parameter = rule.parameters != nullptr
                                     ? LoadUnaligned<uint64_t>(rule.parameters + col * sizeof(uint64_t))
                                     : rule.parameter;
      *value *= ScaleOf(parameter);
      if (has_offset)
        *value = std::rint(*value) + static_cast<float>(static_cast<int64_t>(parameter << 18) >> 55);
    }
  }
}

View ResultsOf(WorkSpace::Frame& frame, const StoredMatrix& out, View sums, const ResultRule& rule) {
  const DType dtype = DTypeOf(out.type);
  const View results = frame.TakeMatrix(dtype, out.rows, out.cols);
  if (rule.is_scaled || (rule.has_relu && KindOf(dtype) == NumberKind::kFloat)) {
    const View values = frame.TakeMatrix(DType::kFloat32, out.rows, out.cols);
    compute::Copy(values, sums);
    Scale(values, out, rule);
    sums = values;
  }
  if (rule.is_scaled && KindOf(dtype) != NumberKind::kFloat) {
    CastRun(out.type, reinterpret_cast<uint8_t*>(results.data), abi::Type::kFloat,
            reinterpret_cast<const uint8_t*>(sums.data), out.rows * out.cols, AscendC::RoundMode::CAST_RINT);
  } else {
    compute::Copy(results, sums);
  }
  if (rule.has_relu && dtype == DType::kInt32) {
    for (int32_t& value : std::span(reinterpret_cast<int32_t*>(results.data), out.rows * out.cols))
      value = std::max(value, 0);
  }
  return results;
}

}  // namespace

void CheckCubeTakes(Core& core, DType factor) {
  const Chip& chip = *GetSettings().chip;
  if ((factor == DType::kFloat32 && !chip.family->cube_takes_float32) ||
      (factor == DType::kBFloat16 && !chip.family->has_bfloat16))
    core.Fault("the cube unit of {} does not take {}", chip.name, factor);
}

void StoredMatrix::Check(Core& core, bool writes, int64_t alignment) const {
  const int64_t size = layout.Reach(Window());
  if (!place.is_local) return core.CheckGlobal(role, {place.data, place.anchor}, size, writes);
  const abi::Local local = {place.data, place.anchor};
  core.CheckIn(core.MemoryOf(role, local), role, local, size, writes, alignment);
}

Use& StoredMatrix::DescribeWrite(Operation& operation) const {
  return AddRuns(operation.Writes(place, CeilDiv(BitsOf(type), 8)), *this);
}

Use& StoredMatrix::DescribeRead(Operation& operation, bool feeds_result) const {
  return AddRuns(operation.Reads(role, place, feeds_result), *this);
}

View StoredMatrix::InPlace() const {
  const DType dtype = DTypeOf(type);
  return MatrixAt(data() + layout.OffsetOf(row, Window().first), dtype, rows, cols,
                  layout.row_step / SizeOf(dtype));
}

View StoredMatrix::Read(WorkSpace::Frame& frame) const {
  if (IsPlain()) return InPlace();
  const compute::ByteWindow window = Window();
  std::byte* const dense = frame.Take(rows * window.size);
  compute::FractalsToRows(dense, window.size, data(), layout, window);
  if (type != abi::Type::kInt4) return MatrixAt(dense, DTypeOf(type), rows, cols, cols);
  auto* const widened = reinterpret_cast<int8_t*>(frame.Take(2 * rows * window.size));
  for (int64_t at = 0; at < rows * window.size; ++at) {
    widened[2 * at] = static_cast<int8_t>(static_cast<int8_t>(dense[at] << 4) >> 4);
    widened[2 * at + 1] = static_cast<int8_t>(static_cast<int8_t>(dense[at]) >> 4);
  }
  return MatrixAt(widened, DType::kInt8, rows, cols, 2 * window.size);
}

void StoreSums(Core& core, const StoredMatrix& out, const View& sums, const ResultRule& rule) {
  if (out.IsEmpty()) return;
  const bool is_atomic = rule.atomic != abi::Atomic::kNone;
  const compute::ByteWindow window = out.Window();
  if (out.IsPlain() && out.layout.row_step >= window.size && !rule.is_scaled && !rule.has_relu &&
      !is_atomic && !core.state.saturates)
    return compute::Copy(out.InPlace(), sums);
  WorkSpace::Frame frame(core.work_space);
  const View results = ResultsOf(frame, out, sums, rule);
  if (core.state.saturates) compute::Saturate(results);
  if (!is_atomic) return compute::RowsToFractals(out.data(), out.layout, window, results.data, window.size);
  out.layout.ForEachRun(window, [&](int64_t offset, int64_t row, int64_t at, int64_t size) {
    CombineAtomically(rule.atomic, results.dtype, out.place.data + offset,
                      reinterpret_cast<const uint8_t*>(results.data) + row * window.size + at, size);
  });
}

}  // namespace foothill::ascendc
