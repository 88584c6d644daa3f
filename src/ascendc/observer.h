// The events of a kernel. base/debug/observer.h has the rules for observers.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ascendc/core_signals.h"
#include "base/types/view.h"
#include "base/util/error.h"
#include "foothill/ascendc/abi.h"

namespace foothill::abi {
struct MatmulState;
}

namespace foothill::ascendc {

class Core;
struct LaunchState;

// With the numbers of pipe_t. The last stands for all the pipes of the cube core that works for a Matmul
// object.
enum class Pipe : uint8_t { kScalar, kVector, kCube, kMte1, kMte2, kMte3, kAll, kFix, kMatmul };
inline constexpr int kPipeCount = 9;

// "MTE2"
std::string ToText(Pipe pipe);

// What a flag or a queue orders: the pipe that sets it, and the one that waits.
struct Route {
  static Route OfEvent(int event) { return {static_cast<Pipe>(event / 8), static_cast<Pipe>(event % 8)}; }
  Pipe from;
  Pipe to;
};

// "MTE2_V"
std::string ToText(Route route);

// The bytes of one operand, in the order of its lanes.
struct Use {
  Use& Add(const void* start, size_t size) {
    const ByteRange run = ByteRange::Of(start, size);
    if (!runs.empty() && runs.back().end == run.begin) {
      runs.back().end = run.end;
    } else if (size > 0) {
      runs.push_back(run);
    }
    return *this;
  }
  Use& AddRows(const uint8_t* start, size_t count, size_t size, size_t pitch);

  // It must have runs.
  ByteRange Bounds() const;
  int64_t ByteCount() const;

  const char* role;
  bool is_local;
  bool writes;
  // Of a local operand, the end of its buffer; of a global one, the pointer that it was reached from.
  const uint8_t* anchor;
  // Of a source: each element of the result is made of the matching share of these bytes.
  bool feeds_result;
  // If not 0, padding goes along with its data, in units of so many bytes of the result. Only a unit whose
  // whole share is undefined is then undefined.
  uint32_t mixed_size;
  bool steers;  // its values choose what the instruction does, so they must be defined
  uint32_t element_size;
  std::vector<ByteRange> runs;

  // Where the repeats of a vector instruction find it, in blocks of 32 bytes.
  struct Strides {
    const uint8_t* start;  // null for an operand that has none
    int64_t blocks;        // of a repeat
    int64_t block_stride;
    int64_t repeat_stride;
  } strides;
};

// Of a vector instruction that has a mask.
struct LaneCounts {
  int64_t repeats;
  int64_t per_repeat;
  int64_t used;  // by all repeats
};

// What the cube unit multiplies. A Matmul object's may be the part of its C from this row and column on.
struct CubeWork {
  int64_t m;
  int64_t n;
  int64_t k;
  int64_t factor_bits;
  int64_t row = 0;
  int64_t col = 0;
  int64_t base_k = 0;
};

// What one instruction reads and writes. At most one operand is written, and that is the first.
class Operation {
 public:
  void Start(Pipe on_pipe) {
    pipe = on_pipe;
    is_atomic = writes_zeros = writes_undefined = is_lanewise = needs_barrier = is_reference =
        is_second_result = is_incidental = is_continued = makes_fractals = false;
    lanes.repeats = product.m = 0;
    matmul = nullptr;
    count_ = 0;
  }

  Use& Writes(abi::Local place, uint32_t element_size = 1) {
    return Add("dst", true, true, place.end, false, element_size);
  }
  Use& Writes(abi::Global place) { return Add("dst", false, true, place.base, false, 1); }
  Use& Reads(const char* role, abi::Local place, bool feeds_result, uint32_t element_size = 1) {
    return Add(role, true, false, place.end, feeds_result, element_size);
  }
  Use& Reads(const char* role, abi::Global place) { return Add(role, false, false, place.base, true, 1); }

  Use& Writes(abi::Place place, uint32_t element_size) {
    return Add("dst", place.is_local, true, place.anchor, false, element_size);
  }
  Use& Reads(const char* role, abi::Place place, bool feeds_result) {
    return Add(role, place.is_local, false, place.anchor, feeds_result, 1);
  }

  std::span<const Use> uses() const { return {uses_.data(), count_}; }
  const Use* result() const { return uses_[0].writes ? uses_.data() : nullptr; }
  std::span<const Use> sources() const { return uses().subspan(uses_[0].writes ? 1 : 0); }

  Pipe pipe;
  bool is_atomic;
  bool writes_zeros;      // to global memory, whatever the data
  bool writes_undefined;  // a filler that the kernel has not chosen
  bool is_lanewise;       // each lane of the result is made of the same lane of the sources
  bool needs_barrier;     // after the earlier instructions of its own pipe, in any build
  bool is_second_result;  // of the instruction of the event before
  bool is_reference;      // the kernel gets a reference to the element, and may write through it
  bool is_incidental;     // padding or scratch of the instruction of the event after
  bool is_continued;      // a further matrix or repeat of the instruction of the event before
  bool makes_fractals;    // of rows, as it copies
  LaneCounts lanes;       // with no repeats if it has none
  CubeWork product;       // with no rows if it has none

  // The object that it is a request to.
  const abi::MatmulState* matmul;

 private:
  Use& Add(const char* role, bool is_local, bool writes, const uint8_t* anchor, bool feeds_result,
           uint32_t element_size) {
    Use& use = uses_[count_++];
    use.role = role;
    use.is_local = is_local;
    use.writes = writes;
    use.anchor = anchor;
    use.feeds_result = feeds_result;
    use.mixed_size = 0;
    use.steers = false;
    use.element_size = element_size;
    use.runs.clear();
    use.strides.start = nullptr;
    return use;
  }

  std::array<Use, 6> uses_;
  size_t count_ = 0;
};

// What decides whether a chip has an instruction. The texts are literals.
struct TypedInstruction {
  auto operator<=>(const TypedInstruction&) const = default;

  std::string_view name;
  std::optional<DType> dst{};
  std::optional<DType> src{};
  std::string_view mode{};
  std::optional<int64_t> count{};  // of elements, where the call gives one
};

enum class QueueStep : uint8_t { kAllocate, kEnqueue, kDequeue, kFree };

// Made for one block. Its events come one at a time.
class BlockObserver {
 public:
  virtual ~BlockObserver() = default;

  // Around each stretch that the block runs without waiting.
  virtual void OnResume() {}
  virtual void OnSuspend() {}
  // One of these two comes last, unless another block's fault ends the launch.
  virtual void OnFinish() {}
  virtual void OnFault(const CallSite& /*site*/, const Blame& /*blame*/, const std::string& /*text*/) {}

  // The rest come on the fiber, and only if the Core is_checked.

  // Before the operation of an element-wise instruction.
  virtual void OnInstruction(const TypedInstruction& /*instruction*/) {}
  // Its operands have passed the core's own checks, and it has not run yet. A use may have no runs.
  virtual void OnOperation(const Operation& /*operation*/) {}
  // DataCopy has been given a length that is no whole number of blocks.
  virtual void OnPartialBlock(uint64_t /*size*/) {}
  // The kernel has a raw pointer into the buffer.
  virtual void OnExposed(abi::Local /*place*/) {}

  // The scalar unit's cache is cleaned: the line with this address, or else all of it.
  virtual void OnCacheClean(const uint8_t* /*address*/, bool /*is_entire*/) {}
  // SetL2CacheHint, on the tensors that are reached from this pointer.
  virtual void OnCacheHint(const uint8_t* /*base*/, bool /*bypasses*/) {}
  // The kernel itself, and not an instruction, has set the vector mask or its mode.
  virtual void OnMaskSet() {}

  virtual void OnPipeReset() {}
  virtual void OnPoolReset(ByteRange /*pool*/) {}
  virtual void OnBuffers(ByteRange /*all*/, uint32_t /*count*/) {}
  virtual void OnQueue(QueueStep /*step*/, abi::Local /*buffer*/, Route /*route*/) {}

  virtual void OnSetFlag(Route /*route*/, int /*id*/) {}
  virtual void OnWaitFlag(Route /*route*/, int /*id*/) {}
  // The instruction brings this order with it, as a flag that is set and waited for at once.
  virtual void OnOrder(Route /*route*/) {}
  virtual void OnPipeBarrier(Pipe /*pipe*/) {}
  virtual void OnSyncAll(int64_t /*participants*/) {}
  // It sets a flag for other cores, once this pipe has done its earlier instructions.
  virtual void OnSignal(Pipe /*after*/) {}
  // Its wait for a flag is over. This comes between rounds.
  virtual void OnSignalled(std::span<const SignalOrigin> /*origins*/) {}
  // It has read global memory for long without writing any, and is about to give way.
  virtual void OnLongReading() {}
};

// Made for one launch. Blocks of different threads call it at once, but for the last two events.
class GridObserver {
 public:
  virtual ~GridObserver() = default;
  virtual std::unique_ptr<BlockObserver> Watch(Core& core) = 0;
  // Without checking, the events of instructions come only if an observer asks.
  virtual bool WantsInstructions() const { return false; }
  // The first `size` blocks pass it.
  virtual void OnBarrier(int64_t /*size*/) {}
  // Not after a fault.
  virtual void OnFinish() {}
};

class KernelObserver {
 public:
  static std::vector<KernelObserver*>& All();

  // Null to leave this launch alone.
  virtual std::unique_ptr<GridObserver> Watch(const LaunchState& launch) = 0;

 protected:
  ~KernelObserver() = default;
};

}  // namespace foothill::ascendc
