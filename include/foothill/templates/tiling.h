// How the kernel templates share out a length and move its tiles. Pure Ascend C, for Atlas A2.
#pragma once

#include "kernel_operator.h"

namespace foothill {

// The elements of one core. The first cores take one more each, until the remainder is used up.
struct Share {
  uint64_t start;
  uint64_t length;
};

__aicore__ inline Share ShareOfThisCore(uint64_t length) {
  const uint64_t cores = AscendC::GetBlockNum();
  const uint64_t core = AscendC::GetBlockIdx();
  const uint64_t even = length / cores;
  const uint64_t remainder = length % cores;
  return {core * even + (core < remainder ? core : remainder), even + (core < remainder ? 1 : 0)};
}

// The same for elements of T, in whole lines of 512 bytes, since a copy that starts inside one is slower.
template <class T>
__aicore__ inline Share AlignedShareOfThisCore(uint64_t length) {
  constexpr uint64_t kPerLine = 512 / sizeof(T);
  const Share lines = ShareOfThisCore(length / kPerLine + (length % kPerLine != 0 ? 1 : 0));
  if (lines.length == 0) return {0, 0};
  const uint64_t start = lines.start * kPerLine;
  return {start, length - start < lines.length * kPerLine ? length - start : lines.length * kPerLine};
}

// Buffers on either side of it are in different bank groups, if their sizes are multiples of 512 bytes.
__aicore__ inline void SkipHalfOfTheBanks(AscendC::TPipe& pipe) {
  AscendC::TBuf<AscendC::TPosition::VECCALC> gap;
  pipe.InitBuffer(gap, 256);
}

// Pipe `to` waits for what pipe `from` has been given, and the other pipes go on.
template <AscendC::HardEvent kFromTo>
__aicore__ inline void OrderPipes() {
  const auto id = static_cast<event_t>(GetTPipePtr()->FetchEventID(kFromTo));
  AscendC::SetFlag<kFromTo>(id);
  AscendC::WaitFlag<kFromTo>(id);
}

// DataCopy would drop a tail that is not a whole block.
template <class T>
__aicore__ inline void CopyIn(const AscendC::LocalTensor<T>& tile, const AscendC::GlobalTensor<T>& source,
                              uint32_t count) {
  const AscendC::DataCopyExtParams row(1, count * static_cast<uint32_t>(sizeof(T)), 0, 0, 0);
  AscendC::DataCopyPad(tile, source, row, AscendC::DataCopyPadExtParams<T>());
}

template <class T>
__aicore__ inline void CopyOut(const AscendC::GlobalTensor<T>& target, const AscendC::LocalTensor<T>& tile,
                               uint32_t count) {
  AscendC::DataCopyPad(target, tile,
                       AscendC::DataCopyExtParams(1, count * static_cast<uint32_t>(sizeof(T)), 0, 0, 0));
}

}  // namespace foothill
