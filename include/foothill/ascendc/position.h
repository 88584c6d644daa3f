// The positions that a tensor can have, and the memories and pipes behind them.
#pragma once

#include "abi.h"
#include "language.h"

namespace AscendC {

enum class TPosition : uint8_t {
  GM,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  A1,
  B1,
  A2,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  TSCM,
  C2PIPE2GM,
  MAX
};
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

}  // namespace AscendC

namespace foothill::abi {

// Not for GM.
constexpr Memory MemoryOf(AscendC::TPosition position) {
  using AscendC::TPosition;
  switch (position) {
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::C1:
    case TPosition::TSCM:
      return Memory::kL1;
    case TPosition::A2:
      return Memory::kL0A;
    case TPosition::B2:
      return Memory::kL0B;
    case TPosition::CO1:
      return Memory::kL0C;
    case TPosition::C2:
      return Memory::kBias;
    case TPosition::C2PIPE2GM:
      return Memory::kFixpipe;
    default:
      return Memory::kUnified;
  }
}

// Where the buffers of a queue between two positions lie. A TQue has one position for both.
constexpr AscendC::TPosition PositionOfQueue(AscendC::TPosition from, AscendC::TPosition to) {
  using AscendC::TPosition;
  return to == TPosition::GM || (from == TPosition::CO1 && to == TPosition::CO2) ? from : to;
}

// The event of that queue's EnQue and DeQue.
constexpr int HandOverEvent(AscendC::TPosition from, AscendC::TPosition to) {
  using AscendC::TPosition;
  const auto event = [](int producer, int consumer) { return 8 * producer + consumer; };
  const bool is_from_global = from == TPosition::GM;
  switch (MemoryOf(PositionOfQueue(from, to))) {
    case Memory::kL1:
      return event(from == TPosition::CO1                                  ? PIPE_FIX
                   : !is_from_global && MemoryOf(from) == Memory::kUnified ? PIPE_MTE3
                                                                           : PIPE_MTE2,
                   to == TPosition::GM ? PIPE_MTE3 : PIPE_MTE1);
    case Memory::kL0A:
    case Memory::kL0B:
    case Memory::kBias:
      return event(is_from_global ? PIPE_MTE2 : PIPE_MTE1, PIPE_M);
    case Memory::kL0C:
      return event(PIPE_M, __CCE_AICORE__ >= 220 ? PIPE_FIX : PIPE_V);
    case Memory::kFixpipe:
      return event(PIPE_FIX, PIPE_FIX);
    case Memory::kUnified:
      break;
  }
  return event(is_from_global || from == TPosition::VECIN ? PIPE_MTE2 : PIPE_V,
               to == TPosition::GM || to == TPosition::VECOUT || to == TPosition::CO2 ? PIPE_MTE3 : PIPE_V);
}

constexpr int Reversed(int event) { return event % 8 * 8 + event / 8; }

// `foothill cc` puts this into each cast to a pointer with __ubuf__ or the like, so that an absolute address
// becomes a pointer into the core's memory.
template <Memory kMemory>
class AddressIn {
 public:
  template <class T>
  constexpr AddressIn(T address)
      : pointer_(IsNull(address) ? nullptr : PointerInto(kMemory, NumberOf(address))) {}

  template <class T>
  explicit operator T*() const {
    return static_cast<T*>(pointer_);
  }
  void* pointer() const { return pointer_; }

 private:
  // The number 0 is an address.
  template <class T>
  static bool IsNull(T address) {
    return (std::is_pointer_v<T> || std::is_null_pointer_v<T>) && NumberOf(address) == 0;
  }

  template <class T>
  static uintptr_t NumberOf(T address) {
    if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
      return reinterpret_cast<uintptr_t>(address);
    } else {
      return static_cast<uintptr_t>(address);
    }
  }

  void* pointer_;
};

}  // namespace foothill::abi

namespace AscendC {

constexpr Hardware GetPhyType(TPosition position) {
  return position == TPosition::GM
             ? Hardware::GM
             : static_cast<Hardware>(static_cast<int>(::foothill::abi::MemoryOf(position)) + 1);
}

}  // namespace AscendC
