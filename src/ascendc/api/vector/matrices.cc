// libascendcl: vector instructions on small dense matrices.
#include <cstring>

#include "ascendc/api/vector/instruction.h"
#include "compute/core/kernels.h"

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

void TransposeBlocks(const BlockList& dst, const BlockList& src, uint32_t element_size, int64_t repeats) {
  constexpr int64_t kRows = 16;
  Core& core = Core::Executing("TransDataTo5HD");
  if (repeats == 0) return;
  const int64_t size = element_size;
  const int64_t cols = std::min(kBlockBytes / size, kRows);
  const auto block_of = [&](const BlockList& list, int64_t repeat, int64_t index) {
    const int64_t steps = repeats == 1 ? 1 : repeat;
    return list.blocks[index].data + steps * list.repeat_stride * kBlockBytes +
           (size == 1 && list.takes_high_half ? kRows : 0);
  };
  for (int64_t index = 0; index < kRows; ++index) {
    for (const BlockList* list : {&dst, &src}) {
      core.CheckLocal(list == &dst ? "an entry of dstList" : "an entry of srcList", list->blocks[index],
                      (std::max<int64_t>(repeats - 1, 1) * list->repeat_stride + 1) * kBlockBytes,
                      list == &dst);
    }
  }
  // The transpose fills the blocks of dst in turn.
  const auto for_each_element = [&](int64_t repeat, const auto& visit) {
    for (int64_t at = 0; at < kRows * cols; ++at)
      visit(at, block_of(dst, repeat, at / cols) + at % cols * size,
            block_of(src, repeat, at % kRows) + at / kRows * size);
  };
  core.PublishOperation(Pipe::kVector, [&](Operation& operation) {
    const Local whole = {nullptr, core.unified_buffer().data() + core.unified_buffer().size()};
    Use& results = operation.Writes(whole, element_size);
    Use& sources = operation.Reads("src", whole, true, element_size);
    for (int64_t repeat = 0; repeat < repeats; ++repeat) {
      for_each_element(repeat, [&](int64_t /*at*/, const uint8_t* to, const uint8_t* from) {
        results.Add(to, size);
        sources.Add(from, size);
      });
    }
  });
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    std::array<uint32_t, kRows * kRows> values;
    for_each_element(repeat, [&](int64_t at, const uint8_t* /*to*/, const uint8_t* from) {
      std::memcpy(&values[at], from, size);
    });
    for_each_element(repeat, [&](int64_t at, uint8_t* to, const uint8_t* /*from*/) {
      std::memcpy(to, &values[at], size);
    });
  }
}

void TransposeMatrices(Local dst, Local src, uint32_t element_size, uint32_t count, uint32_t rows,
                       uint32_t cols) {
  Core& core = Core::Executing("Transpose");
  const int64_t size = element_size;
  const int64_t matrix_size = std::min<int64_t>(size * rows * cols, INT32_MAX);
  CheckDense(core, {{"dst", dst, count * matrix_size}}, {{"src", src, count * matrix_size}});
  if (matrix_size == 0) return;
  const compute::PlaneCopy copy = compute::ActiveKernels().plane_copies[size == 1   ? DType::kInt8
                                                                        : size == 2 ? DType::kInt16
                                                                                    : DType::kInt32];
  WorkSpace::Frame frame(core.work_space);
  std::byte* const kept = frame.Take(count * matrix_size);
  std::memcpy(kept, src.data, count * matrix_size);
  for (int64_t at = 0; at < count * matrix_size; at += matrix_size)
    copy({reinterpret_cast<std::byte*>(dst.data) + at, rows * size, size}, {kept + at, size, cols * size},
         cols, rows);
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
  if (kept == 0) return;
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
