#pragma once

#include <type_traits>

#include "kernel_operator.h"
#include "ones_like_tiling_data.h"

// Fills one tile, and copies it out again and again.
template <class T>
class OnesLikeKernel {
 public:
  __aicore__ inline void Init(GM_ADDR y, const OnesLikeTilingData& data) {
    const uint64_t core = AscendC::GetBlockIdx();
    const bool is_former = core < data.formerNum;
    const uint64_t start =
        is_former ? core * data.formerLength
                  : data.formerNum * data.formerLength + (core - data.formerNum) * data.tailLength;
    tile_count_ = is_former ? data.formerTileNum : data.tailTileNum;
    tile_length_ = is_former ? data.formerTileLength : data.tailTileLength;
    last_tile_length_ = is_former ? data.formerLastTileLength : data.tailLastTileLength;
    tile_bytes_ = AscendC::AlignUp(tile_length_ * sizeof(T), AscendC::ONE_BLK_SIZE);
    y_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y) + start,
                       is_former ? data.formerLength : data.tailLength);
    if (tile_count_ > 0) pipe_.InitBuffer(buffer_, tile_bytes_);
  }

  __aicore__ inline void Process() {
    if (tile_count_ == 0) return;
    FillTile();
    const AscendC::TEventID filled = pipe_.FetchEventID(AscendC::HardEvent::V_MTE3);
    AscendC::SetFlag<AscendC::HardEvent::V_MTE3>(filled);
    AscendC::WaitFlag<AscendC::HardEvent::V_MTE3>(filled);
    for (uint64_t tile = 0; tile < tile_count_; ++tile) {
      CopyOut(tile * tile_length_, tile + 1 < tile_count_ ? tile_length_ : last_tile_length_);
    }
  }

 private:
  // Duplicate has no 8-bit form, and some chips' has no bfloat16, so those are filled by their bits.
  __aicore__ inline void FillTile() {
    if constexpr (sizeof(T) == 1 || std::is_same_v<T, bfloat16_t>) {
      constexpr uint16_t kOnes = sizeof(T) == 1 ? 0x0101 : 0x3F80;
      AscendC::Duplicate(buffer_.Get<uint16_t>(), kOnes, tile_bytes_ / sizeof(uint16_t));
    } else {
      AscendC::Duplicate(buffer_.Get<T>(), static_cast<T>(1), tile_length_);
    }
  }

  __aicore__ inline void CopyOut(uint64_t offset, uint32_t length) {
    const uint32_t bytes = length * sizeof(T);
    if (bytes % AscendC::ONE_BLK_SIZE == 0) {
      AscendC::DataCopy(y_[offset], buffer_.Get<T>(), length);
    } else {
      AscendC::DataCopyPad(y_[offset], buffer_.Get<T>(), AscendC::DataCopyExtParams(1, bytes, 0, 0, 0));
    }
  }

  AscendC::TPipe pipe_;
  AscendC::TBuf<AscendC::TPosition::VECCALC> buffer_;
  AscendC::GlobalTensor<T> y_;
  uint64_t tile_count_ = 0;
  uint32_t tile_length_ = 0;
  uint32_t last_tile_length_ = 0;
  uint32_t tile_bytes_ = 0;
};
