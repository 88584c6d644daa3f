#include "ascendc/cube_product.h"

#include "base/system/buffer.h"
#include "base/types/numbers.h"
#include "compute/elementwise/elementwise.h"

namespace foothill::ascendc {
namespace {

// A product of two int8 has at most 14 bits, and any other 16, so float32 sums this many of them exactly.
int64_t ExactDepth(const View& a) { return a.dtype == DType::kInt8 ? 1024 : 256; }
constexpr int64_t kPanel = 256;

View Staged(const Buffer& buffer, const View& from) {
  const Shape& shape = from.layout.shape;
  const View copy = MatrixAt(buffer.get(), DType::kFloat32, shape[0], shape[1], shape[1]);
  compute::Copy(copy, from);
  return copy;
}

void AddWholeNumbers(const View& out, const View& part) {
  const auto* values = reinterpret_cast<const float*>(part.data);
  for (int64_t row = 0; row < out.layout.shape[0]; ++row) {
    std::byte* const sums = out.data + row * out.layout.strides[0] * sizeof(int32_t);
    for (int64_t col = 0; col < out.layout.shape[1]; ++col) {
      std::byte* const sum = sums + col * sizeof(int32_t);
      StoreUnaligned(LoadUnaligned<uint32_t>(sum) + static_cast<uint32_t>(static_cast<int32_t>(*values++)),
                     sum);
    }
  }
}

void IntegerProduct(const View& out, const View& a, const View& b, const View* addend) {
  const int32_t zero = 0;
  const View zeros = {
      reinterpret_cast<std::byte*>(const_cast<int32_t*>(&zero)), DType::kInt32, {out.layout.shape, {}}};
  if (addend == nullptr || addend->data != out.data) compute::Copy(out, addend != nullptr ? *addend : zeros);
  const int64_t depth = a.layout.shape[1];
  const int64_t most_steps = std::clamp<int64_t>(depth, 1, ExactDepth(a));
  const int64_t most_rows = std::min(kPanel, out.layout.shape[0]);
  const int64_t most_cols = std::min(kPanel, out.layout.shape[1]);
  const Buffer left = AllocateBuffer(most_rows * most_steps * sizeof(float));
  const Buffer right = AllocateBuffer(most_cols * most_steps * sizeof(float));
  const Buffer sums = AllocateBuffer(most_rows * most_cols * sizeof(float));
  for (int64_t first = 0; first < depth; first += most_steps) {
    const int64_t steps = std::min(most_steps, depth - first);
    for (int64_t col = 0; col < out.layout.shape[1]; col += kPanel) {
      const int64_t cols = std::min(kPanel, out.layout.shape[1] - col);
      const View panel = Staged(right, PartOf(b, first, steps, col, cols));
      for (int64_t row = 0; row < out.layout.shape[0]; row += kPanel) {
        const int64_t rows = std::min(kPanel, out.layout.shape[0] - row);
        const View part = MatrixAt(sums.get(), DType::kFloat32, rows, cols, cols);
        compute::Gemm(part, Staged(left, PartOf(a, row, rows, first, steps)), panel, nullptr, {});
        AddWholeNumbers(PartOf(out, row, rows, col, cols), part);
      }
    }
  }
}

View WithExtents(View matrix, int64_t rows, int64_t cols) {
  matrix.layout.shape = Shape::Of({rows, cols});
  if (rows == 1) matrix.layout.strides[0] = 0;
  if (cols == 1) matrix.layout.strides[1] = 0;
  return matrix;
}

}  // namespace

View MatrixAt(void* data, DType dtype, int64_t rows, int64_t cols, int64_t pitch) {
  return WithExtents({static_cast<std::byte*>(data), dtype, {{}, {pitch, 1}}}, rows, cols);
}

View Transposed(View matrix) {
  std::swap(matrix.layout.shape.dims[0], matrix.layout.shape.dims[1]);
  std::swap(matrix.layout.strides[0], matrix.layout.strides[1]);
  return matrix;
}

View PartOf(const View& matrix, int64_t row, int64_t rows, int64_t col, int64_t cols) {
  View part = WithExtents(matrix, rows, cols);
  part.data += (row * matrix.layout.strides[0] + col * matrix.layout.strides[1]) * SizeOf(matrix.dtype);
  return part;
}

void CubeProduct(const View& out, const View& a, const View& b, const View* addend,
                 compute::Rounding rounding) {
  if (SumTypeOf(a.dtype) == DType::kInt32) return IntegerProduct(out, a, b, addend);
  compute::Gemm(out, a, b, addend, {.beta = addend != nullptr ? 1.0F : 0.0F, .rounding = rounding});
}

}  // namespace foothill::ascendc
