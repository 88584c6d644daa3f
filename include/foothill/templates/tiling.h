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
