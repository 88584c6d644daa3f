// A matrix as the cube unit's instructions find it in memory, and how their sums become one.
#pragma once

#include <bit>

#include "ascendc/api/vector/instruction.h"
#include "compute/gemm/fractals.h"

namespace foothill::ascendc {

using compute::FractalLayout;
using compute::kFractalRows;

inline int64_t ElementsPerBlock(abi::Type type) { return 8 * kBlockBytes / BitsOf(type); }

// Faults unless `value` is from `least` to `most`.
inline void CheckField(Core& core, const char* field, int64_t value, int64_t least, int64_t most) {
  if (value < least || value > most)
    core.Fault("{} is {}, but must be from {} to {}", field, value, least, most);
}

inline void CheckMultiple(Core& core, const char* field, int64_t value, int64_t unit) {
  if (value % unit != 0)
    core.Fault(Mistake::kMisaligned, "{} is {}, but must be a multiple of {}", field, value, unit);
}

// Faults if the chip's cube unit lacks the type.
void CheckCubeTakes(Core& core, DType factor);

// Rows and columns of a matrix, as it is stored. Those of int4 start at whole bytes.
struct StoredMatrix {
  StoredMatrix Part(int64_t down, int64_t height, int64_t across, int64_t width) const {
    return {role, place, type, layout, height, width, row + down, col + across};
  }
  // The same matrix so many bytes further on.
  StoredMatrix Moved(int64_t bytes) const {
    StoredMatrix moved = *this;
    moved.place.data = reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(place.data) + bytes);
    return moved;
  }

  compute::ByteWindow Window() const {
    return {row, rows, col * BitsOf(type) / 8, CeilDiv(cols * BitsOf(type), 8)};
  }
  std::byte* data() const { return reinterpret_cast<std::byte*>(place.data); }
  bool IsEmpty() const { return rows == 0 || cols == 0; }

  // Faults unless it fits. A local one may be in any memory; an alignment of 0 is that memory's.
  void Check(Core& core, bool writes, int64_t alignment = 0) const;

  // For observers. The bytes come in the order of rows.
  Use& DescribeWrite(Operation& operation) const;
  Use& DescribeRead(Operation& operation, bool feeds_result) const;

  // Whether it can be read and written where it lies, as InPlace().
  bool IsPlain() const { return layout.IsRows() && type != abi::Type::kInt4; }
  View InPlace() const;
  // In place, or else a copy in rows. int4 becomes int8.
  View Read(WorkSpace::Frame& frame) const;

  const char* role;
  abi::Place place;
  abi::Type type;
  FractalLayout layout;
  int64_t rows;
  int64_t cols;
  int64_t row = 0;
  int64_t col = 0;
};

// Of a parameter as that of Fixpipe.
inline float ScaleOf(uint64_t parameter) {
  return std::bit_cast<float>(static_cast<uint32_t>(parameter) & 0xFFFFE000U);
}

// What happens to sums on their way out.
struct ResultRule {
  bool is_scaled = false;
  // As deqScalar of Fixpipe: one for all columns, or else one for each column of the whole matrix.
  uint64_t parameter = 0;
  const uint8_t* parameters = nullptr;
  bool has_relu = false;
  abi::Atomic atomic = abi::Atomic::kNone;
};

// `sums` has the extents of `out`, and dense rows.
void StoreSums(Core& core, const StoredMatrix& out, const View& sums, const ResultRule& rule);

}  // namespace foothill::ascendc
