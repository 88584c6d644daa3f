// What the convolutions with channels last share. They put channels and filters in the lanes of vectors, so
// the size of an image does not matter to them. A task transposes just the pixels and the filters that it
// needs, into scratch that stays in the second-level cache.
//
// A tile is the outputs that are computed together: 2 x 2 by Winograd's algorithm, and otherwise one.
#pragma once

#include <array>
#include <cstdint>

#include "base/system/buffer.h"
#include "compute/conv/patch_kernels.h"
#include "compute/conv/tile_kernels.h"

namespace foothill::compute {

inline constexpr int64_t kMaxTileTaps = 49;

// Whether the window's depth axis can be left out, and it is small enough for a task's scratch.
bool HasTiles(const Window& window);

bool SuitsWinograd(const Window& window);

// The same rectangle of several images.
struct Pixels {
  struct Range {
    int64_t first;
    int64_t count;
  };

  int64_t Count() const { return images.count * lines.count * cols.count; }

  Range images;
  Range lines;
  Range cols;
};

// Cuts the outputs into blocks of whole tiles.
class TileBlocks {
 public:
  // `side` is that of a tile. There are at least `fewest` blocks if lines or images can be shared out so.
  TileBlocks(const Window& window, int64_t images, int64_t side, int64_t most_tiles, int64_t fewest);

  int64_t Count() const { return counts_[0] * counts_[1] * counts_[2]; }
  Pixels Outputs(int64_t block) const;
  Pixels InputsOf(const Pixels& outputs) const;
  int64_t TilesOf(const Pixels& outputs) const;
  int64_t MostInputs() const;

  // For each tile, where its inputs start in a copy whose pixels are `stride` apart, in the order of the
  // taps. Padding is the pixel after the last.
  void ListInputs(int32_t* starts, const Pixels& outputs, int64_t stride) const;
  // Likewise for its outputs, of which a tile at the edge may lack some.
  void ListOutputs(int32_t* starts, const Pixels& outputs, int64_t stride) const;

 private:
  // `axes` tell which of `pixels` each of a tile's runs is.
  void List(int32_t* starts, const Pixels& outputs, const std::array<TapAxis, 2>& axes, const Pixels& pixels,
            int64_t stride) const;

  std::array<TapAxis, 2> axes_;
  int64_t side_;
  // For images, lines and columns. Sizes count outputs.
  std::array<int64_t, 3> extents_;
  std::array<int64_t, 3> sizes_;
  std::array<int64_t, 3> counts_;
};

// Some channels of a view of rank 5.
struct Channels {
  const View& view;
  int64_t first;
  int64_t count;
};

// Copies to a row of floats for each pixel, and then a row of zeros.
void GatherPixels(const Panels& to, const Channels& from, const Pixels& pixels, Rounding rounding);

// The reverse, which overwrites `from` if it has to narrow.
void ScatterPixels(const Channels& to, const Pixels& pixels, const Panels& from);

// Hands out a thread's scratch in whole cache lines. The first pass, with no memory, only adds up the sizes.
class ScratchPieces {
 public:
  template <class TakeAll>
  static auto Of(const TakeAll& take_all) {
    ScratchPieces counted(nullptr);
    take_all(counted);
    ScratchPieces pieces(ThreadScratch(counted.size_));
    return take_all(pieces);
  }

  template <class T = float>
  T* Take(int64_t count) {
    std::byte* piece = data_ != nullptr ? data_ + size_ : nullptr;
    size_ += RoundUp<int64_t>(count * sizeof(T), kFloatsPerLine * kFloatSize);
    return reinterpret_cast<T*>(piece);
  }

  // Row-major, with room for whole vectors.
  Panels TakeRows(int64_t rows, int64_t cols);
  Points TakePointsInRows(int64_t points, int64_t rows, int64_t cols);
  Points TakePointsInPanels(int64_t points, int64_t rows, int64_t cols);

 private:
  explicit ScratchPieces(std::byte* data) : data_(data) {}

  std::byte* data_;
  int64_t size_ = 0;
};

// sums = a @ b + addend, whose data may be null. `product.b` is the first of b's panels, and the others have
// rows.
void MultiplyPanels(NearProduct product, int64_t panel_stride, const Panels& sums, const Panels& addend);

}  // namespace foothill::compute
