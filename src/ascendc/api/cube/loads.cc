// libascendcl: the loads of whole fractals into L0A and L0B.
#include <cstring>

#include "ascendc/api/cube/stored_matrix.h"
#include "compute/core/kernels.h"

namespace foothill::abi {

using namespace ascendc;

namespace {

// The units that a load's repeats read: `size` bytes each, from the first on in steps that may go backwards.
struct LoadedUnits {
  LoadedUnits(Core& core, Place place, int64_t size, int64_t start, int64_t repeats, int64_t stride,
              int address_mode)
      : step(address_mode == 1 ? -stride * size : stride * size) {
    CheckField(core, "addrMode", address_mode, 0, 1);
    const int64_t last = start * size + (repeats - 1) * step;
    const int64_t lowest = std::min(start * size, last);
    StoredMatrix{"src", place, Type::kUInt8, FractalLayout::Rows(std::abs(step)), repeats, size}
        .Moved(lowest)
        .Check(core, false);
    first = place.data + start * size;
  }

  uint8_t* operator[](int64_t repeat) const { return first + repeat * step; }

  int64_t step;
  uint8_t* first;
};

compute::Plane PlaneAt(uint8_t* data, int64_t row_stride, int64_t col_stride) {
  return {reinterpret_cast<std::byte*>(data), row_stride, col_stride};
}

// Fractal `piece` of the transpose of a square of whole fractals. Those of fewer than 16 bits are one above
// the other, and those of 32 side by side.
void TransposePiece(uint8_t* to, uint8_t* square, Type type, int64_t piece) {
  const auto& copies = compute::ActiveKernels().plane_copies;
  switch (BitsOf(type)) {
    case 16:
      return copies[DType::kInt16](PlaneAt(to, kBlockBytes, 2), PlaneAt(square, 2, kBlockBytes), kFractalRows,
                                   kFractalRows);
    case 8:
      return copies[DType::kInt8](PlaneAt(to, kBlockBytes, 1),
                                  PlaneAt(square + piece * kFractalRows, 1, kBlockBytes), kFractalRows,
                                  kBlockBytes);
    case 32:
      for (int64_t half = 0; half < 2; ++half) {
        copies[DType::kInt32](
            PlaneAt(to + half * kFractalBytes / 2, kBlockBytes, 4),
            PlaneAt(square + half * kFractalBytes + piece * kFractalBytes / 2, 4, kBlockBytes), 8, 8);
      }
      return;
    default:
      for (int64_t at = 0; at < kFractalBytes; ++at) {
        const int64_t col = piece * kFractalRows + at / kBlockBytes;
        const uint8_t* const pair = square + at % kBlockBytes * 2 * kBlockBytes + col / 2;
        const auto nibble = [&](uint8_t byte) { return byte >> 4 * (col % 2) & 0xF; };
        to[at] = static_cast<uint8_t>(nibble(pair[0]) | nibble(pair[kBlockBytes]) << 4);
      }
  }
}

}  // namespace

void LoadFractals(const char* name, Local dst, Place src, Type type,
                  const AscendC::LoadData2DParams& params) {
  Core& core = Core::Executing(name);
  if (src.is_local) core.MemoryOf("src", {src.data, src.anchor}, {Memory::kL1});
  const LocalMemory& memory = src.is_local
                                  ? core.MemoryOf("dst", dst, {Memory::kL0A, Memory::kL0B})
                                  : core.MemoryOf("dst", dst, {Memory::kL1, Memory::kL0A, Memory::kL0B});
  if (params.ifTranspose && (!src.is_local || BitsOf(type) != 16))
    core.Fault("ifTranspose needs elements of 16 bits in L1; LoadDataWithTranspose takes the other types");
  const int64_t repeats = params.repeatTimes;
  if (repeats == 0 || core.SkipsCubeWork()) return;
  const int64_t step = (1 + params.dstGap) * kFractalBytes;
  core.CheckIn(memory, "dst", dst, (repeats - 1) * step + kFractalBytes, true);
  const LoadedUnits from(core, src, kFractalBytes, params.startIndex, repeats, params.srcStride,
                         params.addrMode);
  core.PublishOperation(src.is_local ? Pipe::kMte1 : Pipe::kMte2, [&](Operation& operation) {
    operation.Writes(dst).AddRows(dst.data, repeats, kFractalBytes, step);
    Use& read = operation.Reads("src", src, true);
    if (params.ifTranspose) read.mixed_size = kFractalBytes;
    for (int64_t repeat = 0; repeat < repeats; ++repeat) read.Add(from[repeat], kFractalBytes);
  });
  if (!src.is_local) core.state.bytes_copied_in += repeats * kFractalBytes;
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    if (params.ifTranspose) {
      TransposePiece(dst.data + repeat * step, from[repeat], type, 0);
    } else {
      std::memcpy(dst.data + repeat * step, from[repeat], kFractalBytes);
    }
  }
}

void LoadSquares(const char* name, Local dst, Local src, Type type,
                 const AscendC::LoadData2dTransposeParams& params) {
  Core& core = Core::Executing(name);
  core.MemoryOf("src", src, {Memory::kL1});
  const LocalMemory& memory = type == Type::kInt4 ? core.MemoryOf("a dst of int4b_t", dst, {Memory::kL0B})
                                                  : core.MemoryOf("dst", dst, {Memory::kL0A, Memory::kL0B});
  const int64_t repeats = params.repeatTimes;
  if (repeats == 0 || core.SkipsCubeWork()) return;
  const int64_t pieces = BitsOf(type) == 16 ? 1 : type == Type::kInt4 ? 4 : 2;
  const auto offset_of = [&](int64_t repeat, int64_t piece) {
    return (repeat * (1 + params.dstGap) + piece * (1 + params.dstFracGap)) * kFractalBytes;
  };
  core.CheckIn(memory, "dst", dst, offset_of(repeats - 1, pieces - 1) + kFractalBytes, true);
  const LoadedUnits from(core, src, pieces * kFractalBytes, params.startIndex, repeats, params.srcStride,
                         params.addrMode);
  core.PublishOperation(Pipe::kMte1, [&](Operation& operation) {
    Use& written = operation.Writes(dst);
    Use& read = operation.Reads("src", src, true);
    read.mixed_size = pieces * kFractalBytes;
    for (int64_t repeat = 0; repeat < repeats; ++repeat) {
      read.Add(from[repeat], pieces * kFractalBytes);
      for (int64_t piece = 0; piece < pieces; ++piece)
        written.Add(dst.data + offset_of(repeat, piece), kFractalBytes);
    }
  });
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    for (int64_t piece = 0; piece < pieces; ++piece)
      TransposePiece(dst.data + offset_of(repeat, piece), from[repeat], type, piece);
  }
}

}  // namespace foothill::abi
