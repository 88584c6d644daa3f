// A block's place in its launch, its workspace, and ordering between its pipes.
//
// A core's instructions run at once and in program order, so only `foothill check` notices a missing barrier.
#pragma once

#include "tensor.h"

namespace foothill::abi {

template <int64_t CoreRegisters::* kRegister>
struct CoreNumber {
  operator int64_t() const { return Registers("block_idx").*kRegister; }
};

}  // namespace foothill::abi

#define FOOTHILL_EVENT(from, to) from##_##to = 8 * PIPE_##from + PIPE_##to

namespace AscendC {

inline int64_t GetBlockIdx() { return ::foothill::abi::Registers("GetBlockIdx").block_index; }
inline int64_t GetBlockNum() { return ::foothill::abi::Registers("GetBlockNum").block_count; }

// Where this block's `length` elements start.
template <class T>
GM_ADDR ParamOffset(GM_ADDR address, uint64_t length) {
  return ::foothill::abi::Advanced<T>(address, GetBlockIdx() * length);
}

// The library's part of a workspace, which comes before the operator's own.
inline constexpr uint64_t RESERVED_WORKSPACE = uint64_t{16} << 20;

inline void SetSysWorkspace(GM_ADDR workspace) {
  ::foothill::abi::Registers("SetSysWorkspace").system_workspace = workspace;
}
inline void SetSysWorkspaceForce(GM_ADDR workspace) { SetSysWorkspace(workspace); }
inline GM_ADDR GetUserWorkspace(GM_ADDR workspace) {
  return ::foothill::abi::Advanced<uint8_t>(workspace, RESERVED_WORKSPACE);
}

using TEventID = int8_t;

enum class HardEvent : uint8_t {
  FOOTHILL_EVENT(MTE2, V),
  FOOTHILL_EVENT(V, MTE2),
  FOOTHILL_EVENT(MTE3, V),
  FOOTHILL_EVENT(V, MTE3),
  FOOTHILL_EVENT(MTE2, MTE3),
  FOOTHILL_EVENT(MTE3, MTE2),
  FOOTHILL_EVENT(S, V),
  FOOTHILL_EVENT(V, S),
  FOOTHILL_EVENT(S, MTE2),
  FOOTHILL_EVENT(MTE2, S),
  FOOTHILL_EVENT(S, MTE3),
  FOOTHILL_EVENT(MTE3, S),
  FOOTHILL_EVENT(V, V),
  FOOTHILL_EVENT(MTE2, MTE1),
  FOOTHILL_EVENT(MTE1, MTE2),
  FOOTHILL_EVENT(MTE1, M),
  FOOTHILL_EVENT(M, MTE1),
  FOOTHILL_EVENT(M, V),
  FOOTHILL_EVENT(V, M),
  FOOTHILL_EVENT(MTE2, M),
  FOOTHILL_EVENT(M, MTE2),
  FOOTHILL_EVENT(MTE3, MTE1),
  FOOTHILL_EVENT(MTE1, MTE3),
  FOOTHILL_EVENT(MTE1, V),
  FOOTHILL_EVENT(V, MTE1),
  FOOTHILL_EVENT(M, FIX),
  FOOTHILL_EVENT(FIX, M),
  FOOTHILL_EVENT(MTE2, FIX),
  FOOTHILL_EVENT(FIX, MTE2),
  FOOTHILL_EVENT(MTE3, FIX),
  FOOTHILL_EVENT(FIX, MTE3),
  FOOTHILL_EVENT(MTE1, FIX),
  FOOTHILL_EVENT(FIX, MTE1),
  FOOTHILL_EVENT(FIX, FIX),
  FOOTHILL_EVENT(FIX, S),
  FOOTHILL_EVENT(M, S),
};

template <HardEvent kEvent>
void SetFlag(int32_t id) {
  ::foothill::abi::SetFlag(static_cast<int>(kEvent), id);
}

// A flag that no earlier instruction has set is a deadlock.
template <HardEvent kEvent>
void WaitFlag(int32_t id) {
  ::foothill::abi::WaitFlag(static_cast<int>(kEvent), id);
}

template <pipe_t kPipe>
void PipeBarrier() {
  ::foothill::abi::PipeBarrier(kPipe);
}

template <pipe_t kFrom, pipe_t kTo>
class TQueSync {
 public:
  void SetFlag(int32_t id) { ::foothill::abi::SetFlag(8 * kFrom + kTo, id); }
  void WaitFlag(int32_t id) { ::foothill::abi::WaitFlag(8 * kFrom + kTo, id); }
};

// Counts 50 to a microsecond, as on a device, but of the host's time.
inline int64_t GetSystemCycle() { return ::foothill::abi::SystemCycle(); }

// Puts the mask and the atomic mode back, for kernels that have no TPipe.
inline void InitSocState() {
  ::foothill::abi::SetAtomic(::foothill::abi::Atomic::kNone);
  ::foothill::abi::SetMaskIsCount(false);
  ::foothill::abi::SetMask(FULL_MASK, FULL_MASK);
}

// These change nothing but speed on a device.
inline void ICachePreLoad(int64_t /*length*/) {}
template <class T>
void DataCachePreload(const GlobalTensor<uint64_t>& /*tensor*/, T /*offset*/) {}

enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

// Scalar access is coherent here, so this only keeps the compiler and the CPU from reordering it.
template <class T, CacheLine kLines, DcciDst kTarget = DcciDst::CACHELINE_ALL>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor) {
  ::foothill::abi::CleanCache(tensor.place(), kLines == CacheLine::ENTIRE_DATA_CACHE);
}

}  // namespace AscendC

#undef FOOTHILL_EVENT

// Objects and not macros, since kernels also name their own variables so.
inline constexpr ::foothill::abi::CoreNumber<&::foothill::abi::CoreRegisters::block_index> block_idx;
inline constexpr ::foothill::abi::CoreNumber<&::foothill::abi::CoreRegisters::block_count> block_num;

inline int64_t get_block_idx() { return AscendC::GetBlockIdx(); }
inline int64_t get_block_num() { return AscendC::GetBlockNum(); }
inline GM_ADDR GetSysWorkSpacePtr() {
  return ::foothill::abi::Registers("GetSysWorkSpacePtr").system_workspace;
}

inline void pipe_barrier(pipe_t pipe) { ::foothill::abi::PipeBarrier(pipe); }
inline void set_flag(pipe_t from, pipe_t to, int32_t id) { ::foothill::abi::SetFlag(8 * from + to, id); }
inline void wait_flag(pipe_t from, pipe_t to, int32_t id) { ::foothill::abi::WaitFlag(8 * from + to, id); }

namespace AscendC {
using ::GetSysWorkSpacePtr;
}
