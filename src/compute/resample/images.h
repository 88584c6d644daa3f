// The form in which pooling and resampling loops take their tensors.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/types/numbers.h"
#include "base/types/view.h"

namespace foothill::compute {

// Depth, height and width. An image with fewer axes has leading extents of 1.
using ImageExtents = std::array<int64_t, 3>;

inline ImageExtents ImageExtentsOf(const Shape& shape, int axes) {
  ImageExtents extents = {1, 1, 1};
  for (int back = 1; back <= axes; ++back) extents[3 - back] = shape[shape.rank - back];
  return extents;
}

// Dense elements at any alignment.
template <class T>
struct DenseRun {
  std::byte* data;

  T operator[](int64_t at) const { return LoadUnaligned<T>(data + at * sizeof(T)); }
  void Set(int64_t at, T value) const { StoreUnaligned(value, data + at * sizeof(T)); }
  void Add(int64_t at, T value) const { Set(at, (*this)[at] + value); }
  DenseRun From(int64_t at) const { return {data + at * sizeof(T)}; }
};

// A dense view that is not empty, whose last `axes` axes make an image. Each channel is an image of its own.
struct Images {
  Images(const View& view, int axes)
      : data(view.data),
        dtype(view.dtype),
        extents(ImageExtentsOf(view.layout.shape, axes)),
        volume(extents[0] * extents[1] * extents[2]),
        count(view.layout.shape.ElementCount() / volume) {
    FOOTHILL_DCHECK(view.layout == Layout::Dense(view.layout.shape));
  }

  template <class T>
  DenseRun<T> Image(int64_t number) const {
    return DenseRun<T>{data}.From(number * volume);
  }

  std::byte* data;
  DType dtype;
  ImageExtents extents;
  int64_t volume;
  int64_t count;
};

// About so many elements are worth a task.
inline constexpr int64_t kImageTaskElements = 32768;

// Calls visit.operator()<T>() for float32 or float64.
template <class Visit>
void WithImageType(DType dtype, const Visit& visit) {
  if (dtype == DType::kFloat32) return visit.template operator()<float>();
  visit.template operator()<double>();
}

}  // namespace foothill::compute
