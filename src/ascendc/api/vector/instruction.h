// What the vector instructions share: which lanes are on, where each lies, and whether all of them fit.
// Nothing here may own memory, since a fault unwinds nothing.
#pragma once

#include <array>
#include <cstdint>

#include "ascendc/api/vector/lane_function.h"
#include "ascendc/core.h"
#include "base/util/function_ref.h"

namespace foothill::ascendc {

inline constexpr int kMaxLanes = 128;

using LaneMask = unsigned __int128;

inline LaneMask FirstLanes(int64_t count) {
  return count >= kMaxLanes ? ~LaneMask{0} : (LaneMask{1} << count) - 1;
}
inline bool HasLane(LaneMask mask, int64_t lane) { return (mask >> lane & 1) != 0; }

inline DType DTypeOf(abi::Type type) { return static_cast<DType>(type); }
inline DType DTypeOf(const abi::Operand& operand) { return DTypeOf(operand.type); }
inline int64_t BitsOf(abi::Type type) {
  return type == abi::Type::kInt4 ? 4 : 8 * SizeOf(static_cast<DType>(type));
}

void SetMaskLength(Core& core, uint64_t length);

// The lanes of one repeat, densely. A wider alignment would give frames a size that varies, and checking
// would have to unwind them at each instruction.
struct alignas(16) Register {
  uint8_t bytes[kRepeatBytes];
};

// An operand without mask or strides. One of size 0 is absent.
struct DenseOperand {
  const char* role;
  abi::Local place;
  int64_t size;
  // If a result and a source both have one, each element of the result is made of the matching share of the
  // source.
  int64_t element_size = 0;
  int64_t alignment = kBlockBytes;
};

// Faults unless all fit, and tells observers of them.
void CheckDense(Core& core, std::initializer_list<DenseOperand> results,
                std::initializer_list<DenseOperand> sources);

class Instruction {
 public:
  // A repeat has as many lanes as 256 bytes hold of the widest operand.
  Instruction(const char* name, const abi::Lanes& lanes, int64_t widest_bits);

  // Of an instruction that computes its results: from now on they saturate if the core's do.
  void SaturateResults() { saturates_ = core_.state.saturates; }

  Core& core() const { return core_; }
  int64_t lanes() const { return lanes_; }
  int64_t repeats() const { return repeats_; }
  LaneMask MaskOf(int64_t repeat) const { return repeat + 1 < repeats_ ? mask_ : last_mask_; }
  // One more than the position of the last lane that is on, counting through all repeats.
  int64_t Reach() const;

  // Faults unless every lane that is on fits. The result has the strides that the form implies.
  abi::Operand Checked(const char* role, abi::Operand operand, bool writes) const;

  // For observers: these add the lanes that are on of an operand from Checked. A scalar adds nothing.
  void DescribeWrite(Operation& operation, const abi::Operand& dst) const;
  void DescribeRead(Operation& operation, const char* role, const abi::Operand& source,
                    bool feeds_result) const;

  // Lanes that are off get zeros or their neighbours' bytes.
  void Load(const abi::Operand& operand, int64_t repeat, Register& to) const;
  void Store(const abi::Operand& operand, int64_t repeat, Register& from) const;

  // `count` repeats from `repeat` on, which may go past the last. Lanes that are off get `filler`. The result
  // is `buffer`, or the operand's own memory.
  const float* LoadFloats(const abi::Operand& src, int64_t repeat, int64_t count, float* buffer,
                          float filler) const;

  // Checks the operands, then calls `compute` on dense runs: one for all if it can, else one per repeat, so
  // that a repeat sees what the one before it wrote. `second` may be null.
  using Compute = FunctionRef<void(uint8_t*, const Sources&, const Repeats&, int64_t)>;
  void Map(const abi::Operand& dst, const abi::Operand& first, const abi::Operand* second, Compute compute,
           bool sources_feed_result = true) const;

 private:
  int64_t SpanOf(const abi::Operand& operand, int64_t repeat) const;
  bool IsDense(const abi::Operand& operand) const;
  bool HasNoGaps() const;
  void AddLanes(Operation& operation, Use& use, const abi::Operand& operand) const;

  Core& core_;
  int64_t lanes_;
  int64_t repeats_;
  LaneMask mask_;
  LaneMask last_mask_;
  bool is_count_form_;
  bool saturates_ = false;
};

// Elements have 2 or 4 bytes. The two cases keep the size constant, and so the copy inline.
inline void MoveElement(uint8_t* to, const uint8_t* from, int64_t size) {
  if (size == 2) return StoreUnaligned(LoadUnaligned<uint16_t>(from), to);
  StoreUnaligned(LoadUnaligned<uint32_t>(from), to);
}

using Floats = std::array<float, kMaxLanes>;

// One repeat of an operand from Checked. The lanes of a tensor that are off are 0.
Floats LoadFloats(const Instruction& instruction, const abi::Operand& src, int64_t repeat);

}  // namespace foothill::ascendc
