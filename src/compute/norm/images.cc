#include "compute/norm/images.h"

#include <atomic>
#include <cmath>

#include "base/system/thread_pool.h"
#include "base/util/integer.h"
#include "compute/norm/normalize_kernels.h"
#include "compute/reduce/reduce.h"

namespace foothill::compute {
namespace {

constexpr int64_t kNormImageTaskElements = 1 << 15;

int64_t ImageSizeOf(const Shape& shape) { return shape.ElementCount() / (shape[0] * shape[1]); }

// For dense `x`, with float32 results. Returns false if one is not finite, as when squares overflow.
bool MomentsOfImages(const View& variances, const View& means, const View& x) {
  const Shape& shape = x.layout.shape;
  const int64_t size = ImageSizeOf(shape);
  const auto count = static_cast<double>(shape[0] * size);
  const auto moments = ActiveNormalizingLoops()[x.dtype].moments;
  std::atomic<bool> is_finite = true;
  ParallelFor(shape[1], CeilDiv(kNormImageTaskElements, shape[0] * size), [&](int64_t begin, int64_t end) {
    for (int64_t channel = begin; channel < end; ++channel) {
      double mean = 0;
      double variance = 0;
      const auto sum_around = [&](float centre) {
        RowMoments totals{};
        for (int64_t image = channel; image < shape[0] * shape[1]; image += shape[1]) {
          const RowMoments own = moments(x.data + image * size * SizeOf(x.dtype), size, centre);
          totals = {totals.sum + own.sum, totals.squares + own.squares};
        }
        const double excess = totals.sum / count;
        mean = centre + excess;
        variance = totals.squares / count - excess * excess;
      };
      // One pass will do, unless the mean outweighs the spread, so that taking its square away would cancel.
      sum_around(0);
      if (mean * mean > variance) sum_around(static_cast<float>(mean));
      if (!std::isfinite(variance)) is_finite = false;
      StoreUnaligned(static_cast<float>(std::max(variance, 0.0)), variances.data + channel * sizeof(float));
      StoreUnaligned(static_cast<float>(mean), means.data + channel * sizeof(float));
    }
  });
  return is_finite;
}

}  // namespace

void ChannelMoments(const View& variance, const View& mean, const View& x) {
  const Shape& shape = x.layout.shape;
  const bool by_image =
      x.dtype != DType::kFloat64 && ImageSizeOf(shape) >= kLongImage && x.layout == Layout::Dense(shape);
  if (by_image && MomentsOfImages(variance, mean, x)) return;
  ReduceSpread(variance, &mean, x, ((1U << shape.rank) - 1) & ~0b10U, {.correction = 0, .takes_root = false});
}

bool SuitsScaleImages(DType dtype, const Layout& x, const Layout& out) {
  // An element-wise loop spends its time between small images, and converts a half type in passes of its own.
  const int64_t size = ImageSizeOf(x.shape);
  const bool gains =
      dtype == DType::kFloat32 ? size > 1 && size <= 1024 : kHalfTypes.Has(dtype) && size >= kLongImage;
  return gains && x == Layout::Dense(x.shape) && out == x;
}

void ScaleImages(const View& out, const View& x, const View& scale, const View& shift) {
  const Shape& shape = x.layout.shape;
  const int64_t size = ImageSizeOf(shape);
  const int64_t bytes = size * SizeOf(x.dtype);
  const auto scale_images = ActiveNormalizingLoops()[x.dtype].scale_images;
  ParallelFor(shape[0] * shape[1], CeilDiv(kNormImageTaskElements, size), [&](int64_t image, int64_t end) {
    for (int64_t count = 0; image < end; image += count) {
      const int64_t channel = image % shape[1];
      count = std::min(end - image, shape[1] - channel);
      scale_images(out.data + image * bytes, x.data + image * bytes, count, size,
                   scale.data + channel * sizeof(float), shift.data + channel * sizeof(float));
    }
  });
}

}  // namespace foothill::compute
