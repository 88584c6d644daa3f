// libascendcl: copies between rows and fractals, into the bias table, and the older chips' ways into and out
// of L0C.
#include <bit>
#include <cstring>

#include "ascendc/api/cube/stored_matrix.h"
#include "compute/elementwise/elementwise.h"

namespace foothill::abi {

using namespace ascendc;
using AscendC::BlockMode;
using AscendC::DataCopyParams;
using AscendC::DeqScale;

namespace {

constexpr int64_t kMostCopiedRows = 4095;

// Whatever their strides are.
template <class Params>
void CheckAllFit(Core& core, const LocalMemory& memory, const Params& params, Type type) {
  const int64_t size =
      int64_t{params.ndNum} * params.nValue * CeilDiv<int64_t>(params.dValue * BitsOf(type), 8);
  if (size > std::ssize(memory.bytes))
    core.Fault(Mistake::kLocalOverflow, "ndNum, nValue and dValue make {} bytes, but the {} has {}", size,
               memory.name, memory.bytes.size());
}

// The rows of a DataCopy as a matrix: `length` elements each, with `gap` bytes between.
StoredMatrix CopiedRows(const char* role, Local place, Type type, int64_t count, int64_t length,
                        int64_t gap) {
  return {role, place, type, FractalLayout::Rows(length * BitsOf(type) / 8 + gap), count, length};
}

void ConvertRows(Core& core, Pipe pipe, const StoredMatrix& to, const StoredMatrix& from,
                 const ResultRule& rule) {
  if (to.IsEmpty()) return;
  to.Check(core, true);
  from.Check(core, false);
  core.PublishOperation(pipe, [&](Operation& operation) {
    to.DescribeWrite(operation);
    from.DescribeRead(operation, true);
  });
  StoreSums(core, to, from.InPlace(), rule);
}

// The length counts 64 bytes of src, and the gaps 32 bytes there and 64 in the table.
void CopyBias(Core& core, Local dst, Type dst_type, Local src, Type src_type, const DataCopyParams& params) {
  if (dst_type != src_type && dst_type != Type::kFloat)
    core.Fault("the bias table cannot take {} as {}", DTypeOf(src_type), DTypeOf(dst_type));
  const int64_t length = 2 * ElementsPerBlock(src_type) * params.blockLen;
  ConvertRows(core, Pipe::kMte1,
              CopiedRows("dst", dst, dst_type, params.blockCount, length, params.dstStride * 2 * kBlockBytes),
              CopiedRows("src", src, src_type, params.blockCount, length, params.srcStride * kBlockBytes),
              {});
}

// One for each of `count` elements, from the 16 that the Unified Buffer has.
const uint8_t* DeqParameters(Core& core, WorkSpace::Frame& frame,
                             const AscendC::DataCopyEnhancedParams& modes, int64_t count) {
  const bool has_halves = modes.deqScale == DeqScale::VDEQ;
  const int64_t size = has_halves ? sizeof(Float16) : sizeof(uint64_t);
  const Local table =
      PlaceOfPointer("DataCopy", Memory::kUnified, reinterpret_cast<const void*>(modes.deqTensorAddr));
  CheckDense(core, {}, {{"deqTensorAddr", table, kFractalRows * size}});
  auto* const parameters = reinterpret_cast<uint64_t*>(frame.Take(count * sizeof(uint64_t)));
  for (int64_t index = 0; index < count; ++index) {
    const uint8_t* const entry = table.data + index % kFractalRows * size;
    parameters[index] = has_halves ? std::bit_cast<uint32_t>(LoadUnaligned<Float16>(entry).Widen())
                                   : LoadUnaligned<uint64_t>(entry);
  }
  return reinterpret_cast<const uint8_t*>(parameters);
}

void CopyWithL0C(Core& core, Local dst, Type dst_type, Local src, Type src_type, bool leaves,
                 const DataCopyParams& params, const AscendC::DataCopyEnhancedParams& modes) {
  if (modes.blockMode != BlockMode::BLOCK_MODE_MATRIX && modes.blockMode != BlockMode::BLOCK_MODE_VECTOR)
    core.Fault("a copy to or from CO1 needs the blockMode BLOCK_MODE_MATRIX or BLOCK_MODE_VECTOR");
  const bool is_scaled = src_type == Type::kInt32 && dst_type != src_type;
  if (is_scaled != (modes.deqScale != DeqScale::DEQ_NONE))
    core.Fault("deqScale is {}, but {} to {} takes {}", modes.deqScale, DTypeOf(src_type), DTypeOf(dst_type),
               is_scaled ? "a scale" : "DEQ_NONE");
  const bool has_rows = modes.blockMode == BlockMode::BLOCK_MODE_VECTOR;
  const int64_t unit = has_rows ? kFractalRows : kFractalRows * kFractalRows;
  const auto side = [&](const char* role, Local place, Type type, bool is_l0c, int64_t gap) {
    const int64_t unit_size = unit * BitsOf(type) / 8;
    if (!is_l0c)
      return CopiedRows(role, place, type, params.blockCount, params.blockLen * unit, gap * kBlockBytes);
    return CopiedRows(role, place, type, params.blockCount, params.blockLen * unit, gap * unit_size);
  };
  const StoredMatrix to = side("dst", dst, dst_type, !leaves, params.dstStride);
  to.Check(core, true);
  WorkSpace::Frame frame(core.work_space);
  ResultRule rule = {.is_scaled = is_scaled, .parameter = modes.deqValue, .has_relu = modes.isRelu};
  if (modes.deqScale == DeqScale::DEQ)
    rule.parameter = std::bit_cast<uint32_t>(FloatOfFloat16(static_cast<uint16_t>(modes.deqValue)));
  if (modes.deqScale == DeqScale::VDEQ || modes.deqScale == DeqScale::VDEQ8 ||
      modes.deqScale == DeqScale::VDEQ16)
    rule.parameters = DeqParameters(core, frame, modes, to.IsEmpty() ? 0 : to.cols);
  ConvertRows(core, Pipe::kVector, to, side("src", src, src_type, leaves, params.srcStride), rule);
}

}  // namespace

void CopyBlocks(Local dst, Type dst_type, Local src, Type src_type, const DataCopyParams& params,
                const AscendC::DataCopyEnhancedParams& modes) {
  Core& core = Core::Executing("DataCopy");
  CheckField(core, "blockCount", params.blockCount, 0, kMostCopiedRows);
  if (params.blockCount == 0 || params.blockLen == 0) return;
  const Memory to = core.MemoryOf("dst", dst).kind;
  const Memory from = core.MemoryOf("src", src).kind;
  if (to == Memory::kL0C || from == Memory::kL0C) {
    from == Memory::kL0C ? core.MemoryOf("dst", dst, {Memory::kUnified})
                         : core.MemoryOf("src", src, {Memory::kUnified});
    if (!core.SkipsCubeWork())
      CopyWithL0C(core, dst, dst_type, src, src_type, from == Memory::kL0C, params, modes);
  } else if (to == Memory::kBias) {
    core.MemoryOf("src", src, {Memory::kL1});
    if (!core.SkipsCubeWork()) CopyBias(core, dst, dst_type, src, src_type, params);
  } else {
    if (dst_type != src_type) core.Fault("only a copy to C2, or to or from CO1, converts between types");
    const uint64_t unit = to == Memory::kFixpipe ? core.memories()[to].alignment : kBlockBytes;
    CopyRows("DataCopy", dst, src,
             {params.blockCount, params.blockLen * unit, params.srcStride * uint64_t{kBlockBytes},
              params.dstStride * unit});
  }
}

void CopyToFractals(const char* name, Local dst, Place src, Type type, const AscendC::Nd2NzParams& params) {
  Core& core = Core::Executing(name);
  CheckField(core, "ndNum", params.ndNum, 0, kMostCopiedRows);
  CheckField(core, "nValue", params.nValue, 0, 16384);
  if (params.ndNum == 0 || params.nValue == 0 || params.dValue == 0) return;
  const Memory memory = src.is_local ? core.MemoryOf("dst", dst, {Memory::kL1}).kind
                                     : core.MemoryOf("dst", dst, {Memory::kL1, Memory::kUnified}).kind;
  if (src.is_local) core.MemoryOf("src", {src.data, src.anchor}, {Memory::kUnified});
  if (core.Skips(src.is_local ? Memory::kUnified : memory)) return;
  if (type == Type::kInt4) CheckMultiple(core, "srcDValue", params.srcDValue, 2);
  if (params.nValue > 1) CheckField(core, "dstNzNStride", params.dstNzNStride, 1, 16384);
  if (params.dValue > ElementsPerBlock(type))
    CheckField(core, "dstNzC0Stride", params.dstNzC0Stride, 1, 16384);
  CheckAllFit(core, core.memories()[memory], params, type);
  const int64_t bits = BitsOf(type);
  const int64_t row_step = params.dstNzNStride * kBlockBytes;
  const StoredMatrix rows = {
      "src", src, type, FractalLayout::Rows(params.srcDValue * bits / 8), params.nValue, params.dValue};
  const StoredMatrix strips = {
      "dst",         dst,
      type,          {kBlockBytes, params.dstNzC0Stride * kBlockBytes, row_step, kFractalRows * row_step},
      params.nValue, RoundUp<int64_t>(params.dValue, ElementsPerBlock(type))};
  const Pipe pipe = src.is_local ? Pipe::kMte3 : Pipe::kMte2;
  for (int64_t index = 0; index < params.ndNum; ++index) {
    const StoredMatrix from = rows.Moved(index * params.srcNdMatrixStride * bits / 8);
    const StoredMatrix whole = strips.Moved(index * params.dstNzMatrixStride * bits / 8);
    whole.Check(core, true);
    from.Check(core, false, index > 0 ? 1 : 0);  // only the tensor's start is known to need alignment
    const StoredMatrix to = whole.Part(0, from.rows, 0, from.cols);
    const compute::ByteWindow window = to.Window();
    const compute::ByteWindow rest = {0, to.rows, window.size, whole.Window().size - window.size};
    if (rest.size > 0) {
      core.PublishOperation(pipe, [&](Operation& operation) {
        operation.is_incidental = true;
        whole.DescribeWrite(operation);
      });
      whole.layout.ForEachRun(rest, [&](int64_t offset, int64_t /*row*/, int64_t /*at*/, int64_t size) {
        std::memset(whole.data() + offset, 0, size);
      });
    }
    core.PublishOperation(pipe, [&](Operation& operation) {
      operation.makes_fractals = true;
      operation.is_continued = index > 0;
      to.DescribeWrite(operation);
      from.DescribeRead(operation, true);
    });
    if (!src.is_local) core.state.bytes_copied_in += window.rows * window.size;
    compute::RowsToFractals(to.data(), to.layout, window, from.data(), from.layout.row_step);
  }
}

void CopyFromFractals(Global dst, Local src, Type type, const AscendC::Nz2NdParamsFull& params) {
  Core& core = Core::Executing("DataCopy");
  if (params.ndNum == 0 || params.nValue == 0 || params.dValue == 0) return;
  if (core.Skips(core.MemoryOf("src", src, {Memory::kUnified}).kind)) return;
  if (params.nValue > 1) CheckField(core, "dstDStride", params.dstDStride, 1, UINT16_MAX);
  if (params.dValue > kFractalRows) CheckField(core, "srcNStride", params.srcNStride, 1, UINT16_MAX);
  CheckAllFit(core, core.memories()[Memory::kUnified], params, type);
  const int64_t size = BitsOf(type) / 8;
  const int64_t width = kFractalRows * size;
  const StoredMatrix strips = {
      "src", src, type, FractalLayout::Nz(width, params.srcNStride * width), params.nValue, params.dValue};
  const StoredMatrix rows = {"dst",         dst,          type, FractalLayout::Rows(params.dstDStride * size),
                             params.nValue, params.dValue};
  core.CompleteCopies();
  for (int64_t index = 0; index < params.ndNum; ++index) {
    const StoredMatrix from = strips.Moved(index * params.srcNdMatrixStride * kFractalRows * width);
    const StoredMatrix to = rows.Moved(index * params.dstNdMatrixStride * size);
    from.Check(core, false);
    to.Check(core, true);
    core.PublishOperation(Pipe::kMte3, [&](Operation& operation) {
      operation.is_atomic = core.state.atomic != Atomic::kNone;
      operation.is_continued = index > 0;
      to.DescribeWrite(operation);
      from.DescribeRead(operation, true);
    });
    core.state.bytes_copied_out += to.rows * to.cols * size;
    WorkSpace::Frame frame(core.work_space);
    StoreSums(core, to, from.Read(frame), {.atomic = core.state.atomic});
  }
}

void SpreadToFractals(Local dst, Local src, Type type, const DataCopyParams& params) {
  Core& core = Core::Executing("BroadCastVecToMM");
  CheckField(core, "blockCount", params.blockCount, 0, UINT8_MAX);
  core.MemoryOf("dst", dst, {Memory::kL0C});
  core.MemoryOf("src", src, {Memory::kUnified});
  if (params.blockCount == 0 || params.blockLen == 0 || core.SkipsCubeWork()) return;
  const int64_t width = kFractalRows * BitsOf(type) / 8;
  const int64_t length = params.blockLen * kFractalRows;
  const StoredMatrix from = CopiedRows("src", src, type, params.blockCount, length, params.srcStride * width);
  const StoredMatrix to = CopiedRows("dst", dst, type, params.blockCount, length * kFractalRows,
                                     params.dstStride * kFractalRows * width);
  to.Check(core, true, kFractalRows * width);
  from.Check(core, false);
  core.PublishOperation(Pipe::kVector, [&](Operation& operation) {
    to.DescribeWrite(operation);
    from.DescribeRead(operation, true).mixed_size = kFractalRows * width;
  });
  for (int64_t row = 0; row < to.rows; ++row) {
    for (int64_t line = 0; line < length; ++line) {
      std::memcpy(to.data() + to.layout.OffsetOf(row, line * width),
                  from.data() + from.layout.OffsetOf(row, line / kFractalRows * width), width);
    }
  }
}

void FillBlocks(const char* name, Local dst, uint32_t repeats, uint32_t length, uint32_t gap,
                const void* value, uint32_t value_size) {
  Core& core = Core::Executing(name);
  const LocalMemory& memory = core.MemoryOf("dst", dst, {Memory::kL1, Memory::kL0A, Memory::kL0B});
  if (repeats == 0 || length == 0 || core.SkipsCubeWork()) return;
  const Type type = value_size == 2 ? Type::kInt16 : Type::kInt32;
  const StoredMatrix to =
      CopiedRows("dst", dst, type, repeats, length * memory.alignment / value_size, gap * memory.alignment);
  to.Check(core, true);
  core.PublishOperation(memory.kind == Memory::kL1 ? Pipe::kMte2 : Pipe::kMte1,
                        [&](Operation& operation) { to.DescribeWrite(operation); });
  compute::Fill(to.InPlace(), Scalar(value, DTypeOf(type)));
}

}  // namespace foothill::abi
