// One kernel that reduces any length to one value. The reduction is a functor with an identity, and a way to
// combine two tiles and two values. Half is accumulated in float. Pure Ascend C, for Atlas A2.
#pragma once

#include <type_traits>

#include "tiling.h"

namespace foothill {

// The workspace holds this many bytes for each block.
inline constexpr uint32_t kReduceWorkspacePerBlock = 32;

template <class T, class Functor, uint32_t kTileLength = 2048>
class ReductionKernel {
  static_assert(kTileLength >= 64 && (kTileLength & (kTileLength - 1)) == 0, "a tile is folded in halves");

 public:
  __aicore__ inline explicit ReductionKernel(const Functor& functor) : functor_(functor) {
    pipe_.InitBuffer(input_queue_, 2, kTileLength * sizeof(Wide));
    pipe_.InitBuffer(widened_, kTileLength * sizeof(Wide));
    pipe_.InitBuffer(totals_, kTileLength * sizeof(Wide));
  }

  // Each core reduces its share to one block. Core 0 then reduces those, in a fixed order.
  __aicore__ inline void Run(GM_ADDR x, GM_ADDR out, GM_ADDR workspace, uint64_t length) {
    AscendC::GlobalTensor<T> input;
    AscendC::GlobalTensor<Wide> partials;
    input.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x), length);
    partials.SetGlobalBuffer(reinterpret_cast<__gm__ Wide*>(workspace));
    const Share share = AlignedShareOfThisCore<T>(length);
    const AscendC::LocalTensor<Wide> own = ToOneBlock(input[share.start], share.length);
    OrderPipes<AscendC::HardEvent::V_MTE3>();
    CopyOut(partials[AscendC::GetBlockIdx() * kPerBlock], own, kPerBlock);
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::SyncAll();
    if (AscendC::GetBlockIdx() == 0) Finish(ToOneBlock(partials, AscendC::GetBlockNum() * kPerBlock), out);
  }

 private:
  using Wide = std::conditional_t<std::is_same_v<T, half>, float, T>;
  static constexpr uint32_t kPerBlock = kReduceWorkspacePerBlock / sizeof(Wide);

  template <class Source>
  __aicore__ inline AscendC::LocalTensor<Wide> ToOneBlock(const AscendC::GlobalTensor<Source>& source,
                                                          uint64_t length) {
    const AscendC::LocalTensor<Wide> totals = totals_.template Get<Wide>();
    uint32_t width = kPerBlock;
    while (width < kTileLength && width < length) width *= 2;
    AscendC::Duplicate(totals, functor_.template Identity<Wide>(), width);
    for (uint64_t start = 0; start < length; start += kTileLength) {
      const auto count = static_cast<uint32_t>(length - start < kTileLength ? length - start : kTileLength);
      AscendC::LocalTensor<Source> tile = input_queue_.template AllocTensor<Source>();
      CopyIn(tile, source[start], count);
      input_queue_.EnQue(tile);
      tile = input_queue_.template DeQue<Source>();
      Combine(totals, Widened(tile, count), count);
      input_queue_.FreeTensor(tile);
    }
    for (uint32_t count = width / 2; count >= kPerBlock; count /= 2) Combine(totals, totals[count], count);
    return totals;
  }

  template <class Source>
  __aicore__ inline AscendC::LocalTensor<Wide> Widened(const AscendC::LocalTensor<Source>& tile,
                                                       uint32_t count) {
    if constexpr (std::is_same_v<Source, Wide>) {
      return tile;
    } else {
      const AscendC::LocalTensor<Wide> widened = widened_.template Get<Wide>();
      AscendC::PipeBarrier<PIPE_V>();
      AscendC::Cast(widened, tile, AscendC::RoundMode::CAST_NONE, count);
      return widened;
    }
  }

  __aicore__ inline void Combine(const AscendC::LocalTensor<Wide>& totals,
                                 const AscendC::LocalTensor<Wide>& tile, uint32_t count) {
    AscendC::PipeBarrier<PIPE_V>();
    functor_(totals, tile, count);
  }

  __aicore__ inline void Finish(const AscendC::LocalTensor<Wide>& block, GM_ADDR out) {
    OrderPipes<AscendC::HardEvent::V_S>();
    Wide total = block.GetValue(0);
    for (uint32_t lane = 1; lane < kPerBlock; ++lane) total = functor_(total, block.GetValue(lane));
    const AscendC::LocalTensor<T> result = widened_.template Get<T>();
    result.SetValue(0, static_cast<T>(total));
    OrderPipes<AscendC::HardEvent::S_MTE3>();
    AscendC::GlobalTensor<T> output;
    output.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(out), 1);
    CopyOut(output, result, 1);
  }

  Functor functor_;
  AscendC::TPipe pipe_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> input_queue_;
  AscendC::TBuf<AscendC::TPosition::VECCALC> widened_;
  AscendC::TBuf<AscendC::TPosition::VECCALC> totals_;
};

// out[0] = the reduction of x; for length 0, the identity. A device needs no more blocks than it has cores.
template <class T, class Functor>
__global__ __aicore__ void ReduceKernel(GM_ADDR x, GM_ADDR out, GM_ADDR workspace, uint64_t length,
                                        Functor functor) {
  // Copies of half then have 16 KiB. It takes 128 KiB of the Unified Buffer.
  ReductionKernel<T, Functor, 8192> kernel(functor);
  kernel.Run(x, out, workspace, length);
}

// Integers wrap around.
struct SumOf {
  template <class T>
  __aicore__ inline T Identity() const {
    return 0;
  }
  template <class T>
  __aicore__ inline void operator()(const AscendC::LocalTensor<T>& totals,
                                    const AscendC::LocalTensor<T>& tile, uint32_t count) const {
    AscendC::Add(totals, totals, tile, count);
  }
  __aicore__ inline float operator()(float a, float b) const { return a + b; }
  __aicore__ inline int32_t operator()(int32_t a, int32_t b) const {
    return static_cast<int32_t>(int64_t{a} + b);
  }
};

// NaN if any element is.
template <bool kIsMax>
struct ExtremeOf {
  template <class T>
  __aicore__ inline T Identity() const {
    if constexpr (std::is_same_v<T, float>) {
      return kIsMax ? -__builtin_inff() : __builtin_inff();
    } else {
      return kIsMax ? INT32_MIN : INT32_MAX;
    }
  }
  template <class T>
  __aicore__ inline void operator()(const AscendC::LocalTensor<T>& totals,
                                    const AscendC::LocalTensor<T>& tile, uint32_t count) const {
    if constexpr (kIsMax) {
      AscendC::Max(totals, totals, tile, count);
    } else {
      AscendC::Min(totals, totals, tile, count);
    }
  }
  template <class T>
  __aicore__ inline T operator()(T a, T b) const {
    const bool keeps_a = kIsMax ? a >= b : a <= b;
    return keeps_a || __builtin_isnan(static_cast<float>(a)) ? a : b;
  }
};

using MaxOf = ExtremeOf<true>;
using MinOf = ExtremeOf<false>;

}  // namespace foothill
