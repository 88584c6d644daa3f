// One kernel for every element-wise operator. The operator is a functor that works on whole tiles:
//
//   template <class T>
//   __aicore__ void operator()(const Tile<T>& out, const Tile<T>& a, const Tile<T>& b, uint32_t count) const;
//
// with `b` left out for one input. It may use its inputs as scratch, and any tile up to the next multiple of
// 256 bytes. Pure Ascend C, for Atlas A2.
#pragma once

#include "integer_division.h"
#include "tiling.h"

namespace foothill {

template <class T>
using Tile = AscendC::LocalTensor<T>;

// With kBuffers 2, a device copies one tile while it computes another.
template <class T, uint32_t kInputs, uint32_t kTileBytes = 28672, int32_t kBuffers = 2>
class ElementwiseKernel {
  static_assert(kInputs == 1 || kInputs == 2, "a functor has one or two inputs");
  static_assert(kTileBytes > 0 && kTileBytes % 256 == 0, "a tile is a whole number of repeats");

 public:
  template <class Functor>
  __aicore__ inline void Run(GM_ADDR const (&inputs)[kInputs], GM_ADDR output, uint64_t length,
                             const Functor& functor) {
    const Share share = AlignedShareOfThisCore<T>(length);
    if (share.length == 0) return;
    // Neighbours are in different bank groups, and the first and the last in different banks.
    output_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(output), length);
    pipe_.InitBuffer(output_queue_, kBuffers, kTileBytes);
    for (uint32_t input = 0; input < kInputs; ++input) {
      inputs_[input].SetGlobalBuffer(reinterpret_cast<__gm__ T*>(inputs[input]), length);
      if constexpr (kHasRoomForGaps) SkipHalfOfTheBanks(pipe_);
      pipe_.InitBuffer(input_queues_[input], kBuffers, kTileBytes);
    }
    const uint64_t end = share.start + share.length;
    for (uint64_t start = share.start; start < end; start += kTileLength) {
      const auto count = static_cast<uint32_t>(end - start < kTileLength ? end - start : kTileLength);
      Load(0, start, count);
      if constexpr (kInputs == 2) Load(1, start, count);
      Compute(functor, count);
      Store(start, count);
    }
  }

 private:
  static constexpr uint64_t kTileLength = kTileBytes / sizeof(T);
  static constexpr bool kHasRoomForGaps = (kInputs + 1) * kBuffers * kTileBytes <= 190 * 1024;

  __aicore__ inline void Load(uint32_t input, uint64_t start, uint32_t count) {
    Tile<T> tile = input_queues_[input].template AllocTensor<T>();
    CopyIn(tile, inputs_[input][start], count);
    input_queues_[input].EnQue(tile);
  }

  template <class Functor>
  __aicore__ inline void Compute(const Functor& functor, uint32_t count) {
    Tile<T> out = output_queue_.template AllocTensor<T>();
    Tile<T> a = input_queues_[0].template DeQue<T>();
    if constexpr (kInputs == 1) {
      functor(out, a, count);
    } else {
      Tile<T> b = input_queues_[1].template DeQue<T>();
      functor(out, a, b, count);
      input_queues_[1].FreeTensor(b);
    }
    input_queues_[0].FreeTensor(a);
    output_queue_.EnQue(out);
  }

  __aicore__ inline void Store(uint64_t start, uint32_t count) {
    Tile<T> tile = output_queue_.template DeQue<T>();
    CopyOut(output_[start], tile, count);
    output_queue_.FreeTensor(tile);
  }

  AscendC::TPipe pipe_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> input_queues_[kInputs];
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> output_queue_;
  AscendC::GlobalTensor<T> inputs_[kInputs];
  AscendC::GlobalTensor<T> output_;
};

// out = functor(x)
template <class T, class Functor>
__global__ __aicore__ void UnaryKernel(GM_ADDR x, GM_ADDR out, uint64_t length, Functor functor) {
  ElementwiseKernel<T, 1> kernel;
  kernel.Run({x}, out, length, functor);
}

// out = functor(x, y)
template <class T, class Functor>
__global__ __aicore__ void BinaryKernel(GM_ADDR x, GM_ADDR y, GM_ADDR out, uint64_t length, Functor functor) {
  ElementwiseKernel<T, 2> kernel;
  kernel.Run({x, y}, out, length, functor);
}

#define FOOTHILL_ONE_INSTRUCTION(Name, Instruction)                                           \
  struct Name {                                                                               \
    template <class T>                                                                        \
    __aicore__ inline void operator()(const Tile<T>& out, const Tile<T>& a, const Tile<T>& b, \
                                      uint32_t count) const {                                 \
      AscendC::Instruction(out, a, b, count);                                                 \
    }                                                                                         \
  }
FOOTHILL_ONE_INSTRUCTION(AddOp, Add);
FOOTHILL_ONE_INSTRUCTION(SubOp, Sub);
FOOTHILL_ONE_INSTRUCTION(MulOp, Mul);
FOOTHILL_ONE_INSTRUCTION(MaximumOp, Max);
#undef FOOTHILL_ONE_INSTRUCTION

struct DivOp {
  template <class T>
  __aicore__ inline void operator()(const Tile<T>& out, const Tile<T>& a, const Tile<T>& b,
                                    uint32_t count) const {
    AscendC::Div(out, a, b, count);
  }

  // An overload specialises a functor for one dtype. It truncates, and gives 0 where the divisor is 0.
  __aicore__ inline void operator()(const Tile<int32_t>& out, const Tile<int32_t>& a, const Tile<int32_t>& b,
                                    uint32_t count) const {
    DivideIntegers(out, a, b, count);
  }
};

// 0 where the divisor is 0.
struct GuardedDivOp : DivOp {
  using DivOp::operator();

  template <class T>
  __aicore__ inline void operator()(const Tile<T>& out, const Tile<T>& a, const Tile<T>& b,
                                    uint32_t count) const {
    constexpr uint32_t kPerRepeat = 256 / sizeof(T);
    const Tile<uint8_t> usable = a.template ReinterpretCast<uint8_t>();
    AscendC::Div(out, a, b, count);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::CompareScalar(usable, b, static_cast<T>(0), AscendC::CMPMODE::NE,
                           (count + kPerRepeat - 1) / kPerRepeat * kPerRepeat);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Select(out, usable, out, static_cast<T>(0), AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE, count);
  }
};

struct ReluOp {
  template <class T>
  __aicore__ inline void operator()(const Tile<T>& out, const Tile<T>& x, uint32_t count) const {
    AscendC::Relu(out, x, count);
  }
};

// A functor is passed by value, so it can carry parameters.
template <class T>
struct ScaleOp {
  __aicore__ inline void operator()(const Tile<T>& out, const Tile<T>& x, uint32_t count) const {
    AscendC::Muls(out, x, factor, count);
  }

  T factor;
};

// `then` of the result of `first`, in one pass over memory. `then` has one input, which is also its output.
template <class First, class Then>
struct Fused {
  template <class T, class... InputsAndCount>
  __aicore__ inline void operator()(const Tile<T>& out, const InputsAndCount&... rest) const {
    first(out, rest...);
    AscendC::PipeBarrier<PIPE_V>();
    then(out, out, CountOf(rest...));
  }

  __aicore__ static inline uint32_t CountOf(uint32_t count) { return count; }

  template <class T, class... Rest>
  __aicore__ static inline uint32_t CountOf(const Tile<T>& /*input*/, const Rest&... rest) {
    return CountOf(rest...);
  }

  First first;
  Then then;
};

// Fuse(AddOp(), ScaleOp<float>{2}, ReluOp()) computes relu(2 * (x + y)). For host code.
template <class First, class Then, class... Rest>
auto Fuse(First first, Then then, Rest... rest) {
  const Fused<First, Then> both = {first, then};
  if constexpr (sizeof...(Rest) == 0) {
    return both;
  } else {
    return Fuse(both, rest...);
  }
}

}  // namespace foothill
