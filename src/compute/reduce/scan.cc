#include "compute/reduce/scan.h"

#include <cmath>
#include <type_traits>

#include "base/debug/dcheck.h"
#include "compute/core/row_matrix.h"
#include "compute/reduce/reduce.h"

namespace foothill::compute {
namespace {

template <class T, bool kMultiplies>
void RunningTotal(std::byte* out, const std::byte* x, int64_t count) {
  using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, double>;
  Wide total = kMultiplies ? 1 : 0;
  for (size_t at = 0; at < count * sizeof(T); at += sizeof(T)) {
    const auto value = static_cast<Wide>(LoadUnaligned<T>(x + at));
    total = kMultiplies ? total * value : total + value;
    StoreUnaligned(static_cast<T>(total), out + at);
  }
}

template <class T, bool kLargest>
void RunningExtreme(std::byte* values, std::byte* positions, const std::byte* x, int64_t count) {
  T extreme = LoadUnaligned<T>(x);
  int64_t position = 0;
  for (int64_t index = 0; index < count; ++index) {
    const T value = LoadUnaligned<T>(x + index * sizeof(T));
    if (std::isnan(value) || (kLargest ? value >= extreme : value <= extreme)) {
      extreme = value;
      position = index;
    }
    StoreUnaligned(extreme, values + index * sizeof(T));
    StoreUnaligned(position, positions + index * sizeof(position));
  }
}

}  // namespace

void ScanTotal(const View& out, const View& x, int axis, bool multiplies) {
  FOOTHILL_DCHECK(out.layout.shape == x.layout.shape);
  if (ConversionMatters(x.dtype, out.dtype))
    return ScanTotal(out, DenseInput(x, out.dtype).view(), axis, multiplies);
  const DType dtype = ArithmeticDType(out.dtype);
  void (*scan)(std::byte*, const std::byte*, int64_t) = nullptr;
  WithLoopType(dtype, [&]<class T>() { scan = multiplies ? RunningTotal<T, true> : RunningTotal<T, false>; });
  const RowSplit split(x.layout, AxisSet().set(axis), RowSplit::Order::kByIndex);
  const RowMatrix inputs = split(x);
  const RowMatrix outputs = split(out);
  const RowBlocks blocks(inputs);
  blocks.InParallel([&](int64_t begin, int64_t end) {
    RowStage in_stage(inputs, dtype);
    RowStage out_stage(outputs, dtype);
    for (int64_t block = begin; block < end; ++block) {
      const RowWindow window = blocks[block];
      const Plane from = in_stage.Read(window);
      const Plane to = out_stage.Target(window);
      for (int64_t row = 0; row < window.rows; ++row) scan(to.At(row, 0), from.At(row, 0), window.cols);
      out_stage.Commit();
    }
  });
}

void ScanExtreme(const View& values, const View& positions, const View& x, int axis, bool largest) {
  const DType dtype = ComparisonDType(x.dtype);
  void (*scan)(std::byte*, std::byte*, const std::byte*, int64_t) = nullptr;
  WithLoopType(dtype,
               [&]<class T>() { scan = largest ? RunningExtreme<T, true> : RunningExtreme<T, false>; });
  const RowSplit split(x.layout, AxisSet().set(axis), RowSplit::Order::kByIndex);
  const RowMatrix inputs = split(x);
  const RowMatrix value_rows = split(values);
  const RowMatrix position_rows = split(positions);
  const RowBlocks blocks(inputs);
  blocks.InParallel([&](int64_t begin, int64_t end) {
    RowStage in_stage(inputs, dtype);
    RowStage value_stage(value_rows, dtype);
    RowStage position_stage(position_rows, DType::kInt64);
    for (int64_t block = begin; block < end; ++block) {
      const RowWindow window = blocks[block];
      const Plane from = in_stage.Read(window);
      const Plane to = value_stage.Target(window);
      const Plane where = position_stage.Target(window);
      for (int64_t row = 0; row < window.rows; ++row)
        scan(to.At(row, 0), where.At(row, 0), from.At(row, 0), window.cols);
      value_stage.Commit();
      position_stage.Commit();
    }
  });
}

}  // namespace foothill::compute
