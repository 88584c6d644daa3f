// A matrix product, instruction by instruction, on the cube cores of Atlas A2.
#pragma once

#include "kernel_operator.h"

// A matrix in rows, which are at most 65,535 elements apart.
template <class T>
struct Matrix {
  __aicore__ Matrix(GM_ADDR address, uint32_t row_pitch) : pitch(row_pitch) {
    elements.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  }

  __aicore__ Matrix From(uint64_t row, uint64_t col) const {
    Matrix rest = *this;
    rest.elements = elements[row * pitch + col];
    return rest;
  }

  AscendC::GlobalTensor<T> elements;
  uint32_t pitch;
};

class CubeBlock {
  using Position = AscendC::TPosition;

 public:
  // The most that L0C holds.
  static constexpr uint32_t kRows = 128;
  static constexpr uint32_t kCols = 256;

  // Two buffers in each queue let a device load while it multiplies.
  __aicore__ explicit CubeBlock(AscendC::TPipe& pipe) {
    pipe.InitBuffer(a1_, 2, kRows * kL1Depth * sizeof(half));
    pipe.InitBuffer(b1_, 2, kCols * kL1Depth * sizeof(half));
    pipe.InitBuffer(a2_, 2, kRows * kL0Depth * sizeof(half));
    pipe.InitBuffer(b2_, 2, kCols * kL0Depth * sizeof(half));
    pipe.InitBuffer(sums_, 1, kRows * kCols * sizeof(float));
  }

  // c = a @ b, for a of rows x depth. With kIsBTransposed, b is stored as cols x depth.
  template <bool kIsBTransposed, class Result>
  __aicore__ void Multiply(const Matrix<Result>& c, const Matrix<half>& a, const Matrix<half>& b,
                           uint32_t rows, uint32_t cols, uint32_t depth) {
    AscendC::LocalTensor<float> sums = sums_.AllocTensor<float>();
    for (uint32_t outer = 0; outer < depth; outer += kL1Depth) {
      const uint32_t loaded = min(kL1Depth, depth - outer);
      AscendC::LocalTensor<half> a1 = CopyIn(a1_, a.From(0, outer), rows, loaded);
      AscendC::LocalTensor<half> b1 = kIsBTransposed ? CopyIn(b1_, b.From(0, outer), cols, loaded)
                                                     : CopyIn(b1_, b.From(outer, 0), loaded, cols);
      for (uint32_t inner = 0; inner < loaded; inner += kL0Depth) {
        const uint32_t steps = min(kL0Depth, loaded - inner);
        LoadA(a1[inner * Padded(rows)], rows, steps);
        kIsBTransposed ? LoadTransposedB(b1[inner * Padded(cols)], cols, steps)
                       : LoadB(b1[inner * kSide], loaded, cols, steps);
        Accumulate(sums, rows, cols, steps, outer + inner == 0);
      }
      a1_.FreeTensor(a1);
      b1_.FreeTensor(b1);
    }
    sums_.EnQue(sums);
    sums = sums_.DeQue<float>();
    AscendC::FixpipeParamsV220 out(cols, rows, Padded(rows), c.pitch, false);
    out.quantPre = sizeof(Result) == sizeof(half) ? QuantMode_t::F322F16 : QuantMode_t::NoQuant;
    AscendC::Fixpipe(c.elements, sums, out);
    sums_.FreeTensor(sums);
  }

 private:
  static constexpr uint32_t kSide = 16;  // of a fractal
  static constexpr uint32_t kL1Depth = 256;
  static constexpr uint32_t kL0Depth = 64;

  __aicore__ static uint16_t Fractals(uint32_t count) { return (count + kSide - 1) / kSide; }
  __aicore__ static uint16_t Padded(uint32_t count) { return Fractals(count) * kSide; }

  // From rows to Nz: strips of 16 columns, one after the other.
  template <class Queue>
  __aicore__ static AscendC::LocalTensor<half> CopyIn(Queue& queue, const Matrix<half>& from, uint32_t rows,
                                                      uint32_t cols) {
    const AscendC::LocalTensor<half> strips = queue.template AllocTensor<half>();
    AscendC::DataCopy(strips, from.elements,
                      AscendC::Nd2NzParams(1, rows, cols, 0, from.pitch, Padded(rows), 1, 0));
    queue.EnQue(strips);
    return queue.template DeQue<half>();
  }

  // Each call makes one row of fractals of Zz, from one fractal of each strip.
  __aicore__ void LoadA(const AscendC::LocalTensor<half>& a1, uint32_t rows, uint32_t steps) {
    const AscendC::LocalTensor<half> a2 = a2_.AllocTensor<half>();
    for (uint16_t band = 0; band < Fractals(rows); ++band)
      AscendC::LoadData(a2[band * kSide * Padded(steps)], a1,
                        AscendC::LoadData2DParams(band, Fractals(steps), Fractals(rows), 0, 0, false, 0));
    a2_.EnQue(a2);
  }

  // Zn is the same with each fractal transposed.
  __aicore__ void LoadB(const AscendC::LocalTensor<half>& b1, uint32_t loaded, uint32_t cols,
                        uint32_t steps) {
    const AscendC::LocalTensor<half> b2 = b2_.AllocTensor<half>();
    for (uint16_t band = 0; band < Fractals(steps); ++band)
      AscendC::LoadData(b2[band * kSide * Padded(cols)], b1,
                        AscendC::LoadData2DParams(band, Fractals(cols), Fractals(loaded), 0, 0, true, 0));
    b2_.EnQue(b2);
  }

  // The Nz of B's transpose is already its Zn.
  __aicore__ void LoadTransposedB(const AscendC::LocalTensor<half>& b1, uint32_t cols, uint32_t steps) {
    const AscendC::LocalTensor<half> b2 = b2_.AllocTensor<half>();
    AscendC::LoadData(b2, b1,
                      AscendC::LoadData2DParams(0, Fractals(steps) * Fractals(cols), 1, 0, 0, false, 0));
    b2_.EnQue(b2);
  }

  __aicore__ void Accumulate(const AscendC::LocalTensor<float>& sums, uint32_t rows, uint32_t cols,
                             uint32_t steps, bool is_first) {
    AscendC::LocalTensor<half> a2 = a2_.DeQue<half>();
    AscendC::LocalTensor<half> b2 = b2_.DeQue<half>();
    // The rows are padded, since an m of 1 would read A in another layout.
    AscendC::Mmad(sums, a2, b2, AscendC::MmadParams(Padded(rows), cols, steps, 0, false, is_first));
    if (Fractals(rows) * Fractals(cols) < 10) AscendC::PipeBarrier<PIPE_M>();
    a2_.FreeTensor(a2);
    b2_.FreeTensor(b2);
  }

  AscendC::TQue<Position::A1, 1> a1_;
  AscendC::TQue<Position::B1, 1> b1_;
  AscendC::TQue<Position::A2, 1> a2_;
  AscendC::TQue<Position::B2, 1> b2_;
  AscendC::TQue<Position::CO1, 1> sums_;
};

// c = a @ b, all in half, for a of m x k. The cube cores take the blocks of c in turn.
__global__ __aicore__ inline void MmadMatmul(GM_ADDR a, GM_ADDR b, GM_ADDR c, uint32_t m, uint32_t n,
                                             uint32_t k) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  AscendC::TPipe pipe;
  CubeBlock cube(pipe);
  const uint32_t across = AscendC::DivCeil(n, CubeBlock::kCols);
  for (uint32_t block = AscendC::GetBlockIdx(); block < across * AscendC::DivCeil(m, CubeBlock::kRows);
       block += AscendC::GetBlockNum()) {
    const uint32_t row = block / across * CubeBlock::kRows;
    const uint32_t col = block % across * CubeBlock::kCols;
    cube.Multiply<false>(Matrix<half>(c, n).From(row, col), Matrix<half>(a, k).From(row, 0),
                         Matrix<half>(b, n).From(0, col), min(CubeBlock::kRows, m - row),
                         min(CubeBlock::kCols, n - col), k);
  }
}
