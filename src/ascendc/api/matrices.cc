// libascendcl: vector instructions on small dense matrices.
#include <cstring>

#include "ascendc/api/instruction.h"

namespace foothill::abi {

using namespace ascendc;

void TransposeSquare(Local dst, Local src) {
  constexpr int kSide = 16;
  using Square = std::array<std::array<uint16_t, kSide>, kSide>;
  CheckDense(Core::Executing("Transpose"), {{"dst", dst, sizeof(Square)}}, {{"src", src, sizeof(Square)}});
  Square square;
  std::memcpy(&square, src.data, sizeof(square));
  for (int row = 0; row < kSide; ++row) {
    for (int col = 0; col < row; ++col) std::swap(square[row][col], square[col][row]);
  }
  std::memcpy(dst.data, &square, sizeof(square));
}

void DropRowEnds(Local dst, Local src, uint32_t element_size, uint32_t rows, uint32_t cols, uint32_t left,
                 uint32_t right) {
  Core& core = Core::Executing("UnPad");
  if (uint64_t{left} + right > cols)
    core.Fault("the paddings are {} and {}, but the tiling has rows of {}", left, right, cols);
  const uint64_t pitch = uint64_t{cols} * element_size;
  const uint64_t kept = pitch - (uint64_t{left} + right) * element_size;
  const uint8_t* const first = src.data + uint64_t{left} * element_size;
  core.CheckLocal("src", src, std::min<uint64_t>(pitch, UINT32_MAX) * rows, false);
  core.CheckLocal("dst", dst, kept * rows, true);
  core.PublishOperation(Pipe::kVector, [&](Operation& operation) {
    operation.Writes(dst, element_size).Add(dst.data, kept * rows);
    operation.Reads("src", src, true, element_size).AddRows(first, rows, kept, pitch);
  });
  for (uint64_t row = 0; row < rows; ++row) std::memmove(dst.data + row * kept, first + row * pitch, kept);
}

void RunningSums(Local dst, const Local* last_row, const Operand& src, uint32_t rows, uint32_t cols,
                 bool along_rows) {
  Core& core = Core::Executing("CumSum");
  const DType dtype = DTypeOf(src);
  const int64_t pitch = cols * SizeOf(dtype);
  if (pitch % kBlockBytes != 0)
    core.Fault(Mistake::kMisaligned, "inner is {}, but rows must be whole blocks of 32 bytes", cols);
  if (rows == 0 || cols == 0) return;
  const int64_t size = std::min<int64_t>(pitch, INT32_MAX) * rows;
  CheckDense(
      core,
      {{"dst", dst, size, SizeOf(dtype)},
       {"the last row", last_row != nullptr ? *last_row : Local{}, last_row != nullptr ? pitch : 0, 0}},
      {{"src", src.local, size, SizeOf(dtype)}});
  std::vector<float> sums(size_t{rows} * cols);
  ConvertRun(DType::kFloat32, sums.data(), dtype, src.local.data, std::ssize(sums));
  const size_t distance = along_rows ? 1 : cols;
  for (size_t at = distance; at < sums.size(); ++at) {
    if (!along_rows || at % cols != 0) sums[at] += sums[at - distance];
  }
  ConvertRun(dtype, dst.data, DType::kFloat32, sums.data(), std::ssize(sums));
  if (last_row != nullptr) std::memmove(last_row->data, dst.data + size - pitch, pitch);
}

}  // namespace foothill::abi
