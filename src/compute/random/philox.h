// Counter-based random numbers: each is a function of the seed, the offset and its element's row-major index,
// so neither threads, strides nor the instruction set change it.
//
// The generator is Philox4x32-10, of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1,
// 2, 3" (2011). The seed is its key. The low half of its counter numbers the blocks of four words, and the
// high half is the offset, so calls with different offsets never share a number, however large they are.
#pragma once

#include <cstdint>

#include "base/types/view.h"

namespace foothill::compute {

struct RandomStream {
  uint64_t seed;
  uint64_t offset;
};

// Uniform on [0, 1). `out` is dense and not empty. A float32 is the high 24 bits of one word, and a float64
// the high 53 of two, of which the first is the low one.
void FillUnitInterval(const View& out, RandomStream stream);

// Uniform over the `count` integers from `lowest` on, which must not be 0. `out` is dense int64, and not
// empty. Each is the high half of `count` times two words, of which the first is the low one.
void FillIntegers(const View& out, RandomStream stream, int64_t lowest, uint64_t count);

// Bit i % 8 of byte i / 8 is set if float32 number i of FillUnitInterval is less than `p`. `out` is a dense
// line of bytes, and not empty.
void FillKeepBits(const View& out, RandomStream stream, float p);

}  // namespace foothill::compute
