// A batched matrix product with an element-wise functor fused behind it. The cube multiplies a tile, and the
// vector core passes it through the functor on its way out. The functors are those of elementwise.h, on
// floats: one input is the product, and a second the addend. Pure Ascend C, for Atlas A2.
#pragma once

#include <type_traits>

#include "cube_shapes.h"
#include "elementwise.h"
#include "lib/matmul_intf.h"

namespace foothill {

template <class T, uint32_t kInputs>
class FusedMatmul {
  static_assert(kInputs == 1 || kInputs == 2, "a functor has one or two inputs");

 public:
  // `addend` is not used by a functor of one input.
  template <class Functor>
  __aicore__ inline void Run(GM_ADDR a, GM_ADDR b, GM_ADDR addend, GM_ADDR out, const FusedMatmulShape& shape,
                             const TCubeTiling& tiling, const Functor& functor) {
    REGIST_MATMUL_OBJ(&pipe_, GetSysWorkSpacePtr(), product_, &tiling);
    shape_ = shape;
    a_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(a));
    b_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(b));
    addend_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(addend));
    out_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(out));
    pipe_.InitBuffer(product_queue_, 1, kTileLength * sizeof(float));
    pipe_.InitBuffer(out_queue_, 1, kTileLength * sizeof(T));
    if constexpr (kInputs == 2) pipe_.InitBuffer(addend_queue_, 1, kTileLength * sizeof(T));
    if constexpr (kIsNarrow) pipe_.InitBuffer(wide_, kInputs * kTileLength * sizeof(float));
    const uint64_t down = (shape.m + kRows - 1) / kRows;
    const uint64_t across = (shape.n + kCols - 1) / kCols;
    const uint64_t cores = AscendC::GetBlockNum() * AscendC::GetTaskRation();
    for (uint64_t index = AscendC::GetBlockIdx(); index < shape.batches * down * across; index += cores) {
      Place place = {index / across / down, index / across % down * kRows, index % across * kCols, kRows,
                     kCols};
      if (shape.m - place.row < kRows) place.rows = shape.m - place.row;
      if (shape.n - place.col < kCols) place.cols = shape.n - place.col;
      Compute(place, functor);
      Store(place);
    }
    product_.End();
  }

 private:
  static constexpr uint32_t kRows = FusedMatmulShape::kTileRows;
  static constexpr uint32_t kCols = FusedMatmulShape::kTileCols;
  static constexpr uint32_t kTileLength = kRows * kCols;
  static constexpr bool kIsNarrow = !std::is_same_v<T, float>;

  struct Place {
    uint64_t batch;
    uint64_t row;
    uint64_t col;
    uint32_t rows;
    uint32_t cols;
  };

  // Each row of a tile starts a block.
  template <class Element>
  __aicore__ static inline uint32_t PitchOf(const Place& place) {
    return AscendC::AlignUp(place.cols, AscendC::ONE_BLK_SIZE / sizeof(Element));
  }

  template <class Functor>
  __aicore__ inline void Compute(const Place& place, const Functor& functor) {
    const uint32_t count = place.rows * PitchOf<float>(place);
    const Tile<float> product = Multiply(place, count);
    const Tile<T> out = out_queue_.template AllocTensor<T>();
    const Tile<float> result =
        kIsNarrow ? wide_.template Get<float>() : out.template ReinterpretCast<float>();
    if constexpr (kInputs == 1) {
      AscendC::PipeBarrier<PIPE_V>();
      functor(result, product, count);
    } else {
      const Tile<T> addend = LoadAddend(place);
      const Tile<float> wide = kIsNarrow ? result[kTileLength] : addend.template ReinterpretCast<float>();
      if constexpr (kIsNarrow) Convert(wide, addend, place, AscendC::RoundMode::CAST_NONE);
      AscendC::PipeBarrier<PIPE_V>();
      functor(result, product, wide, count);
      addend_queue_.FreeTensor(addend);
    }
    product_queue_.FreeTensor(product);
    if constexpr (kIsNarrow) Convert(out, result, place, AscendC::RoundMode::CAST_RINT);
    out_queue_.EnQue(out);
  }

  __aicore__ inline Tile<float> Multiply(const Place& place, uint32_t count) {
    Tile<float> tile = product_queue_.template AllocTensor<float>();
    if (shape_.k > 0) {
      product_.SetTensorA(a_[(place.batch * shape_.m + place.row) * shape_.k]);
      product_.SetTensorB(b_[place.batch * shape_.k * shape_.n + place.col]);
      product_.SetTail(place.rows, place.cols);
      product_.Iterate();
      product_.GetTensorC(tile, 0, true);
    }
    product_queue_.EnQue(tile);
    tile = product_queue_.template DeQue<float>();
    if (shape_.k == 0) AscendC::Duplicate(tile, 0.0F, count);
    return tile;
  }

  __aicore__ inline Tile<T> LoadAddend(const Place& place) {
    const uint32_t step = shape_.addend_row_stride;
    const AscendC::GlobalTensor<T> first = addend_[place.batch * shape_.addend_batch_stride +
                                                   place.row * step + place.col * shape_.addend_col_stride];
    Tile<T> tile = addend_queue_.template AllocTensor<T>();
    if (shape_.addend_col_stride == 1) {
      const uint32_t rows_at_once = step > 0 ? place.rows : 1;
      const AscendC::DataCopyExtParams rows(rows_at_once, place.cols * sizeof(T),
                                            step > 0 ? (step - place.cols) * sizeof(T) : 0, 0, 0);
      for (uint32_t row = 0; row < place.rows; row += rows_at_once)
        AscendC::DataCopyPad(tile[row * PitchOf<T>(place)], first, rows, {});
    }
    addend_queue_.EnQue(tile);
    tile = addend_queue_.template DeQue<T>();
    for (uint32_t row = 0; shape_.addend_col_stride == 0 && row < place.rows; ++row)
      AscendC::Duplicate(tile[row * PitchOf<T>(place)], first.GetValue(uint64_t{row} * step), place.cols);
    return tile;
  }

  template <class To, class From>
  __aicore__ static inline void Convert(const Tile<To>& to, const Tile<From>& from, const Place& place,
                                        AscendC::RoundMode mode) {
    AscendC::PipeBarrier<PIPE_V>();
    if (PitchOf<To>(place) == PitchOf<From>(place))
      return AscendC::Cast(to, from, mode, place.rows * PitchOf<To>(place));
    for (uint32_t row = 0; row < place.rows; ++row)
      AscendC::Cast(to[row * PitchOf<To>(place)], from[row * PitchOf<From>(place)], mode, place.cols);
  }

  __aicore__ inline void Store(const Place& place) {
    const Tile<T> tile = out_queue_.template DeQue<T>();
    AscendC::DataCopyPad(out_[(place.batch * shape_.m + place.row) * shape_.n + place.col], tile,
                         AscendC::DataCopyExtParams(place.rows, place.cols * sizeof(T), 0,
                                                    (shape_.n - place.cols) * sizeof(T), 0));
    out_queue_.FreeTensor(tile);
  }

  using Factor = AscendC::MatmulType<AscendC::TPosition::GM, CubeFormat::ND, T>;

  AscendC::TPipe pipe_;
  AscendC::Matmul<Factor, Factor, AscendC::MatmulType<AscendC::TPosition::VECIN, CubeFormat::ND_ALIGN, float>>
      product_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> product_queue_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> addend_queue_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> out_queue_;
  AscendC::TBuf<AscendC::TPosition::VECCALC> wide_;  // the result and the addend, as floats
  AscendC::GlobalTensor<T> a_;
  AscendC::GlobalTensor<T> b_;
  AscendC::GlobalTensor<T> addend_;
  AscendC::GlobalTensor<T> out_;
  FusedMatmulShape shape_;
};

// TileFusedMatmul gives the blocks, the size of the workspace and the tiling.
template <class T, uint32_t kInputs, class Functor>
__global__ __aicore__ void FusedMatmulKernel(GM_ADDR a, GM_ADDR b, GM_ADDR addend, GM_ADDR out,
                                             GM_ADDR workspace, FusedMatmulShape shape, TCubeTiling tiling,
                                             Functor functor) {
  AscendC::SetSysWorkspace(workspace);
  FusedMatmul<T, kInputs> kernel;
  kernel.Run(a, b, addend, out, shape, tiling, functor);
}

}  // namespace foothill
