#include "compute/norm/small_images.h"

#include "base/system/thread_pool.h"
#include "base/util/integer.h"

namespace foothill::compute {
namespace {

int64_t ImageSizeOf(const Shape& shape) { return shape.ElementCount() / (shape[0] * shape[1]); }

}  // namespace

bool AreSmallImages(DType dtype, const Layout& x, const Layout& out) {
  const int64_t size = ImageSizeOf(x.shape);
  return dtype == DType::kFloat32 && size > 1 && size <= 256 && x == Layout::Dense(x.shape) && out == x;
}

void ScaleSmallImages(const View& out, const View& x, const View& scale, const View& shift) {
  const Shape& shape = x.layout.shape;
  const int64_t size = ImageSizeOf(shape);
  ParallelFor(shape[0] * shape[1], CeilDiv(32 * kKiB, size), [&, size](int64_t begin, int64_t end) {
    int64_t channel = begin % shape[1];
    for (int64_t image = begin; image < end; ++image) {
      const auto factor = LoadUnaligned<float>(scale.data + channel * sizeof(float));
      const auto addend = LoadUnaligned<float>(shift.data + channel * sizeof(float));
      const std::byte* from = x.data + image * size * sizeof(float);
      std::byte* to = out.data + image * size * sizeof(float);
      for (int64_t at = 0; at < size; ++at)
        StoreUnaligned(LoadUnaligned<float>(from + at * sizeof(float)) * factor + addend,
                       to + at * sizeof(float));
      channel = channel + 1 < shape[1] ? channel + 1 : 0;
    }
  });
}

}  // namespace foothill::compute
