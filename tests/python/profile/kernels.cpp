// Kernels with faults that an argument turns on. A comment marks the lines that each kind of advice names.
#include "kernel_operator.h"

using namespace AscendC;

namespace {

using Global = GlobalTensor<float>;
using Local = LocalTensor<float>;

__aicore__ inline Global GlobalAt(GM_ADDR address) {
  Global tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(address));
  return tensor;
}

template <HardEvent kEvent>
__aicore__ inline void Order() {
  SetFlag<kEvent>(0);
  WaitFlag<kEvent>(0);
}

}  // namespace

// z = x + y, `adds` times over. Block 0 has `extra` more tiles than the others.
__global__ __aicore__ void stream(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t tiles, uint32_t tile,
                                  uint32_t buffers, uint32_t adds, uint32_t offset, uint32_t gap,
                                  uint32_t extra, bool has_barrier) {
  TPipe pipe;
  TQue<TPosition::VECIN, 1> x_queue;
  TQue<TPosition::VECIN, 1> y_queue;
  TQue<TPosition::VECOUT, 1> z_queue;
  TBuf<TPosition::VECCALC> gaps[2];
  pipe.InitBuffer(z_queue, buffers, tile * sizeof(float));  // single-buffer
  pipe.InitBuffer(gaps[0], gap);
  pipe.InitBuffer(x_queue, buffers, tile * sizeof(float));  // single-buffer
  pipe.InitBuffer(gaps[1], gap);
  pipe.InitBuffer(y_queue, buffers, tile * sizeof(float));  // single-buffer
  const uint32_t first = GetBlockIdx() == 0 ? 0 : GetBlockIdx() * tiles + extra;
  for (uint32_t index = first; index < (GetBlockIdx() + 1) * tiles + extra; ++index) {
    Local a = x_queue.AllocTensor<float>();
    Local b = y_queue.AllocTensor<float>();
    DataCopy(a, GlobalAt(x)[offset + index * tile], tile);  // small-copies misaligned-copies
    DataCopy(b, GlobalAt(y)[offset + index * tile], tile);  // small-copies misaligned-copies
    x_queue.EnQue(a);
    y_queue.EnQue(b);
    a = x_queue.DeQue<float>();
    b = y_queue.DeQue<float>();
    Local sum = z_queue.AllocTensor<float>();
    for (uint32_t each = 0; each < adds; ++each) Add(sum, a, b, tile);  // bank-conflicts
    if (has_barrier) PipeBarrier<PIPE_ALL>();                           // wide-barrier
    z_queue.EnQue(sum);
    x_queue.FreeTensor(a);
    y_queue.FreeTensor(b);
    sum = z_queue.DeQue<float>();
    DataCopy(GlobalAt(z)[offset + index * tile], sum, tile);  // small-copies misaligned-copies
    z_queue.FreeTensor(sum);
  }
}

// z = 2 * x, on tensors at fixed addresses with flags between the pipes.
__global__ __aicore__ void flagged(GM_ADDR x, GM_ADDR z, uint32_t tiles, uint32_t buffers) {
  constexpr uint32_t kTile = 4096;
  for (uint32_t id = 0; id < buffers; ++id) {
    SetFlag<HardEvent::V_MTE2>(id);
    SetFlag<HardEvent::MTE3_V>(id);
  }
  for (uint32_t index = 0; index < tiles + buffers; ++index) {
    const uint32_t id = index % buffers;
    const Local in(TPosition::VECCALC, id * 16384, kTile);
    const Local out(TPosition::VECCALC, 65536 + id * 16384, kTile);
    WaitFlag<HardEvent::V_MTE2>(id);  // single-buffer
    WaitFlag<HardEvent::MTE3_V>(id);  // single-buffer
    if (index >= tiles) continue;
    DataCopy(in, GlobalAt(x)[index * kTile], kTile);
    Order<HardEvent::MTE2_V>();
    Muls(out, in, 2.0F, kTile);
    SetFlag<HardEvent::V_MTE2>(id);
    Order<HardEvent::V_MTE3>();
    DataCopy(GlobalAt(z)[index * kTile], out, kTile);
    SetFlag<HardEvent::MTE3_V>(id);
  }
}

// Takes 64 rows of 128 elements, 256 apart: at once, one by one, or one by one in a scattered order.
__global__ __aicore__ void rows(GM_ADDR x, GM_ADDR z, uint32_t manner) {
  const Local tile(TPosition::VECCALC, 0, 64 * 128);
  if (manner == 0) DataCopy(tile, GlobalAt(x), {64, 16, 16, 0});
  for (uint32_t row = 0; manner > 0 && row < 64; ++row) {
    const uint32_t source = manner == 1 ? row : row * row * 37 % 251;
    DataCopy(tile[row * 128], GlobalAt(x)[source * 256], 128);  // copy-loop
  }
  Order<HardEvent::MTE2_MTE3>();
  DataCopy(GlobalAt(z), tile, 64 * 128);
}

// z = 2 * x
__global__ __aicore__ void doubled(GM_ADDR x, GM_ADDR z, bool by_elements) {
  constexpr uint32_t kLength = 4096;
  const Local tile(TPosition::VECCALC, 0, kLength);
  DataCopy(tile, GlobalAt(x), kLength);
  Order<HardEvent::MTE2_V>();
  if (!by_elements) Muls(tile, tile, 2.0F, kLength);
  for (uint32_t index = 0; by_elements && index < kLength; ++index)
    tile.SetValue(index, 2 * tile.GetValue(index));  // scalar-loop
  Order<HardEvent::V_MTE3>();
  DataCopy(GlobalAt(z), tile, kLength);
}

// Each of 16 blocks reads 8 columns of 16 bands of 512 x 128 elements.
__global__ __aicore__ void columns(GM_ADDR x, bool is_staggered) {
  const Local tile(TPosition::VECCALC, 0, 512 * 8);
  for (uint32_t turn = 0; turn < 16; ++turn) {
    const uint32_t band = (turn + (is_staggered ? GetBlockIdx() : 0)) % 16;
    DataCopy(tile, GlobalAt(x)[band * 512 * 128 + GetBlockIdx() * 8], {512, 1, 15, 0});  // shared-lines
  }
}

// One Add of floats. `layout` has the address, block stride and repeat stride of dst, src0 and src1, in
// blocks.
__global__ __aicore__ void placed(GM_ADDR layout, uint32_t lanes, uint32_t repeats) {
  const auto* numbers = reinterpret_cast<__gm__ uint16_t*>(layout);
  const auto operand = [&](int index) {
    return Local(TPosition::VECCALC, numbers[3 * index] * 32, 49152 - numbers[3 * index] * 8);
  };
  const auto stride = [&](int index) { return static_cast<uint8_t>(numbers[index]); };
  Add(operand(0), operand(1), operand(2), uint64_t{lanes}, repeats,
      {stride(1), stride(4), stride(7), stride(2), stride(5), stride(8)});
}

// All blocks read the same tiles of x, and then each its own of y.
__global__ __aicore__ void reread(GM_ADDR x, GM_ADDR y, uint32_t x_tiles, uint32_t y_tiles, bool bypasses) {
  constexpr uint32_t kTile = 32768;
  const Local tile(TPosition::VECCALC, 0, kTile);
  const Global once = GlobalAt(y);
  if (bypasses) once.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
  for (uint32_t index = 0; index < x_tiles; ++index) DataCopy(tile, GlobalAt(x)[index * kTile], kTile);
  for (uint32_t index = 0; index < y_tiles; ++index)
    DataCopy(tile, once[(GetBlockIdx() * y_tiles + index) * kTile], kTile);
}

// The blocks work one after the other. They take turns by SyncAll, by flags, or by polling one or all of
// `turn`.
__global__ __aicore__ void relay(GM_ADDR turn, uint32_t manner, uint32_t steps) {
  const Local tile(TPosition::VECCALC, 0, 16384);
  GlobalTensor<int32_t> shared;
  shared.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(turn));
  const LocalTensor<int32_t> scratch(TPosition::VECCALC, 65536, 8);
  // The last block goes first, so that the others must wait on any number of threads.
  const int32_t own = GetBlockIdx();
  const int32_t before = GetBlockNum() - 1 - own;
  for (int32_t each = 0; manner == 0 && each < before; ++each) SyncAll();
  if (manner == 1 && before > 0) IBWait(shared, scratch, own + 1, 0);
  while (manner == 2 && before > 0 && shared.GetValue(16 * (own + 1)) == 0) {
  }
  for (int32_t done = 0; manner == 3 && done < before;) {
    PipeBarrier<PIPE_ALL>();
    done = 0;
    for (int32_t other = 0; other < GetBlockNum(); ++other) done += shared.GetValue(16 * other);
  }
  for (uint32_t step = 0; step < steps; ++step) Duplicate(tile, 1.0F, 16384);
  for (int32_t each = 0; manner == 0 && each < own; ++each) SyncAll();
  if (manner == 1 && own > 0) IBSet(shared, scratch, own, 0);
  if (manner >= 2) shared.SetValue(16 * own, 1);
}

// It reads the same element of global memory over and over, but waits for nobody.
__global__ __aicore__ void above(GM_ADDR limit, GM_ADDR result) {
  const Local tile(TPosition::VECCALC, 0, 1000);
  float count = 0;
  for (uint32_t index = 0; index < 1000; ++index)
    count += tile.GetValue(index) > GlobalAt(limit).GetValue(0) ? 1 : 0;
  GlobalAt(result).SetValue(0, count);
}

// z = x, through part of one large buffer. With `reads_back`, each tile is the last one that it wrote.
__global__ __aicore__ void serial(GM_ADDR x, GM_ADDR z, uint32_t tile, bool reads_back) {
  TPipe pipe;
  TBuf<TPosition::VECCALC> buffer;
  pipe.InitBuffer(buffer, 160 * 1024);
  for (uint32_t start = tile; start < 262144; start += tile) {
    DataCopy(buffer.Get<float>(), reads_back ? GlobalAt(z)[start - tile] : GlobalAt(x)[start], tile);
    Order<HardEvent::MTE2_MTE3>();
    DataCopy(GlobalAt(z)[start], buffer.Get<float>(), tile);
    Order<HardEvent::MTE3_MTE2>();
  }
}

__global__ __aicore__ void busy(uint32_t count) {
  const Local tile(TPosition::VECCALC, 0, 4096);
  for (uint32_t index = 0; index < count; ++index) tile.SetValue(index * index % 4096, 1.0F);
}
