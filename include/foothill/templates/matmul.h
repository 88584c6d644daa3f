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
    InitBuffers();
    // A tile is one base block, or what the tiling or the buffer allows of that.
    width_ = Least(Least(tiling.singleCoreN, tiling.baseN), FusedMatmulShape::kWidestTile);
    height_ = Least(Least(tiling.singleCoreM, tiling.baseM),
                    FusedMatmulShape::kLargestTile / AscendC::AlignUp(width_, 16));
    const uint64_t blocks = AscendC::GetBlockNum();
    const uint64_t ration = AscendC::GetTaskRation();
    const uint64_t across = Pieces(shape.n, width_);
    const uint64_t tiles = shape.batches * Pieces(shape.m, height_) * across;
    // The tiles of a last, partial round are cut up among all blocks.
    const uint64_t whole = tiles - tiles % blocks;
    const uint64_t parts = whole < tiles ? blocks / (tiles - whole) : 1;
    // The vector cores of a block share its cube, so each block gets a tile before any gets two.
    const uint64_t first = AscendC::GetBlockIdx() % ration * blocks + AscendC::GetBlockIdx() / ration;
    for (uint64_t turn = first; turn < whole + (tiles - whole) * parts; turn += blocks * ration) {
      const uint64_t index = turn < whole ? turn : whole + (turn - whole) / parts;
      const Place tile = PlaceOfTile(index);
      const Place place = turn < whole ? tile : RowsOf(tile, (turn - whole) % parts, parts, tile.rows);
      if (place.rows > 0) RunTile(place, index % across, functor);
    }
    product_.End();
  }

 private:
  // A tile goes through the functor in slices of whole rows, so that copies overlap it.
  static constexpr uint32_t kSliceLength = 4096;
  static constexpr bool kIsNarrow = !std::is_same_v<T, float>;

  struct Place {
    uint64_t batch;
    uint64_t row;
    uint64_t col;
    uint32_t rows;
    uint32_t cols;
  };

  __aicore__ static inline uint64_t Pieces(uint64_t length, uint64_t piece) {
    return (length + piece - 1) / piece;
  }

  __aicore__ static inline uint32_t Least(uint32_t one, uint32_t other) { return one < other ? one : other; }

  __aicore__ inline Place PlaceOfTile(uint64_t index) const {
    const uint64_t across = Pieces(shape_.n, width_);
    const uint64_t down = Pieces(shape_.m, height_);
    // The last strip may be narrow, so it falls to another block in each row of tiles.
    const uint32_t col = (index + index / across) % across * width_;
    const Place strip = {index / across / down, 0, col, shape_.m, Least(shape_.n - col, width_)};
    return RowsOf(strip, index / across % down, down, height_);
  }

  // One of so many even parts, with no more than `most` rows. Whole rows follow each other in memory, so
  // those parts start a line of 512 bytes if they can.
  __aicore__ inline Place RowsOf(Place place, uint64_t part, uint64_t parts, uint32_t most) const {
    uint64_t unit = 1;
    while (place.cols == shape_.n && unit * shape_.n * sizeof(T) % 512 != 0 && most % (2 * unit) == 0)
      unit *= 2;
    const uint64_t units = Pieces(place.rows, unit);
    const uint64_t begin = part * units / parts * unit;
    const uint64_t end = part + 1 < parts ? (part + 1) * units / parts * unit : place.rows;
    return {place.batch, place.row + begin, place.col, static_cast<uint32_t>(end - begin), place.cols};
  }

  // In this order, the operands of each instruction are in different bank groups or in different banks.
  __aicore__ inline void InitBuffers() {
    pipe_.InitBuffer(product_queue_, 1, FusedMatmulShape::kLargestTile * sizeof(float));
    SkipHalfOfTheBanks(pipe_);
    if constexpr (kIsNarrow) {
      pipe_.InitBuffer(wide_addend_, kSliceLength * sizeof(float));
      pipe_.InitBuffer(out_queue_, 2, kSliceLength * sizeof(T));
      SkipHalfOfTheBanks(pipe_);
      pipe_.InitBuffer(wide_result_, kSliceLength * sizeof(float));
      pipe_.InitBuffer(addend_queue_, 2, kSliceLength * sizeof(T));
    } else {
      pipe_.InitBuffer(addend_queue_, 2, kSliceLength * sizeof(T));
      SkipHalfOfTheBanks(pipe_);
      pipe_.InitBuffer(out_queue_, 2, kSliceLength * sizeof(T));
    }
    pipe_.InitBuffer(row_queue_, 1, FusedMatmulShape::kWidestTile * sizeof(T));
  }

  // Each row of a tile starts a block.
  template <class Element>
  __aicore__ static inline uint32_t PitchOf(const Place& place) {
    return AscendC::AlignUp(place.cols, AscendC::ONE_BLK_SIZE / sizeof(Element));
  }

  template <class Functor>
  __aicore__ inline void RunTile(const Place& place, uint32_t strip, const Functor& functor) {
    const uint32_t pitch = PitchOf<float>(place);
    if (RepeatsRow()) LoadRow(place);
    const Tile<float> product = Multiply(place, place.rows * pitch);
    // So each slice starts at a multiple of 512 bytes.
    const uint32_t most_rows = kSliceLength / PitchOf<T>(place) / 16 * 16;
    const uint32_t slices = Pieces(place.rows, most_rows);
    for (uint32_t turn = 0; turn < slices; ++turn) {
      // Neighbours may share lines of memory, so they start at different slices.
      const uint32_t row = (turn + strip) % slices * most_rows;
      const Place slice = {place.batch, place.row + row, place.col, Least(place.rows - row, most_rows),
                           place.cols};
      Compute(slice, product[row * pitch], functor);
      Store(slice);
    }
    product_queue_.FreeTensor(product);
    if (RepeatsRow()) row_queue_.FreeTensor(row_);
  }

  template <class Functor>
  __aicore__ inline void Compute(const Place& place, const Tile<float>& product, const Functor& functor) {
    const uint32_t count = place.rows * PitchOf<float>(place);
    const Tile<T> out = out_queue_.template AllocTensor<T>();
    const Tile<float> result =
        kIsNarrow ? wide_result_.template Get<float>() : out.template ReinterpretCast<float>();
    if constexpr (kInputs == 1) {
      AscendC::PipeBarrier<PIPE_V>();
      functor(result, product, count);
    } else {
      const Tile<T> addend = LoadAddend(place);
      const Tile<float> wide =
          kIsNarrow ? wide_addend_.template Get<float>() : addend.template ReinterpretCast<float>();
      if constexpr (kIsNarrow) Convert(wide, addend, place, AscendC::RoundMode::CAST_NONE);
      AscendC::PipeBarrier<PIPE_V>();
      functor(result, product, wide, count);
      addend_queue_.FreeTensor(addend);
    }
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

  __aicore__ inline bool RepeatsRow() const {
    return kInputs == 2 && shape_.addend_col_stride == 1 && shape_.addend_row_stride == 0;
  }

  __aicore__ inline AscendC::GlobalTensor<T> AddendAt(const Place& place) const {
    return addend_[place.batch * shape_.addend_batch_stride + place.row * shape_.addend_row_stride +
                   place.col * shape_.addend_col_stride];
  }

  __aicore__ inline void LoadRow(const Place& place) {
    row_ = row_queue_.template AllocTensor<T>();
    CopyIn(row_, AddendAt(place), place.cols);
    row_queue_.EnQue(row_);
    row_ = row_queue_.template DeQue<T>();
  }

  __aicore__ inline Tile<T> LoadAddend(const Place& place) {
    const uint32_t step = shape_.addend_row_stride;
    const uint32_t pitch = PitchOf<T>(place);
    const AscendC::GlobalTensor<T> first = AddendAt(place);
    Tile<T> tile = addend_queue_.template AllocTensor<T>();
    if (shape_.addend_col_stride == 1 && step > 0) {
      const AscendC::DataCopyExtParams rows(place.rows, place.cols * sizeof(T),
                                            (step - place.cols) * sizeof(T), 0, 0);
      AscendC::DataCopyPad(tile, first, rows, {});
    }
    addend_queue_.EnQue(tile);
    tile = addend_queue_.template DeQue<T>();
    for (uint32_t row = 0; RepeatsRow() && row < place.rows; ++row)
      AscendC::DataCopy(tile[row * pitch], row_, pitch);
    for (uint32_t row = 0; shape_.addend_col_stride == 0 && row < place.rows; ++row)
      AscendC::Duplicate(tile[row * pitch], first.GetValue(uint64_t{row} * step), place.cols);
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
  AscendC::TQue<AscendC::TPosition::VECIN, 1> row_queue_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> out_queue_;
  Tile<T> row_;  // of an addend that is the same in each row
  AscendC::TBuf<AscendC::TPosition::VECCALC> wide_result_;
  AscendC::TBuf<AscendC::TPosition::VECCALC> wide_addend_;
  AscendC::GlobalTensor<T> a_;
  AscendC::GlobalTensor<T> b_;
  AscendC::GlobalTensor<T> addend_;
  AscendC::GlobalTensor<T> out_;
  FusedMatmulShape shape_;
  uint32_t height_;
  uint32_t width_;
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
