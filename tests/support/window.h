#pragma once

#include "support/tensor.h"

namespace test {

// A square window that moves over the channels of one image.
struct Window {
  explicit Window(Random& random)
      : channels(random.Between(1, 4)),
        height(random.Between(7, 12)),
        width(random.Between(7, 70)),
        taps(random.Between(1, 7)),
        step(random.Between(1, 3)),
        padding(random.Between(0, taps / 2)) {}

  Dims Input() const { return {1, channels, height, width}; }
  Dims Output(int64_t out_channels) const { return {1, out_channels, Outputs(height), Outputs(width)}; }
  int64_t Outputs(int64_t inputs) const { return (inputs + 2 * padding - taps) / step + 1; }
  int64_t Positions() const { return Outputs(height) * Outputs(width); }

  // Calls visit(position in the output, tap, position in the input) for each tap that is not in the padding.
  template <class Visit>
  void ForEachTap(const Visit& visit) const {
    for (int64_t position = 0; position < Positions(); ++position) {
      for (int64_t tap = 0; tap < taps * taps; ++tap) {
        const int64_t y = position / Outputs(width) * step + tap / taps - padding;
        const int64_t x = position % Outputs(width) * step + tap % taps - padding;
        if (y >= 0 && y < height && x >= 0 && x < width) visit(position, tap, y * width + x);
      }
    }
  }

  int64_t channels;
  int64_t height;
  int64_t width;
  int64_t taps;
  int64_t step;
  int64_t padding;
};

}  // namespace test
