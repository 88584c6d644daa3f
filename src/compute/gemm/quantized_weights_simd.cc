// Turns int8 and int4 weights into floats, on their way into a product.
#include <algorithm>
#include <cstring>

#include "compute/gemm/gemm_parts_simd.h"
#include "compute/gemm/quantized_kernels.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

using Integers = hn::RebindToSigned<Floats>;

HWY_INLINE hn::Vec<Integers> LoadBytes(const std::byte* from) {
  return hn::PromoteTo(Integers(),
                       hn::LoadU(hn::Rebind<int8_t, Floats>(), reinterpret_cast<const int8_t*>(from)));
}

HWY_INLINE FloatVec LowNibbles(hn::Vec<Integers> bytes) {
  return hn::ConvertTo(Floats(), hn::ShiftRight<28>(hn::ShiftLeft<28>(bytes)));
}

HWY_INLINE FloatVec HighNibbles(hn::Vec<Integers> bytes) {
  return hn::ConvertTo(Floats(), hn::ShiftRight<4>(bytes));
}

HWY_INLINE float WeightAt(const std::byte* data, int64_t bits, int64_t position) {
  if (bits == 8) return static_cast<int8_t>(data[position]);
  const auto byte = static_cast<int8_t>(position % 2 == 0 ? data[position / 2] << 4 : data[position / 2]);
  return static_cast<float>(byte >> 4);
}

void Unpack(float* to, const std::byte* data, int64_t bits, int64_t first, int64_t stride, int64_t count) {
  const Floats d;
  int64_t index = 0;
  if (stride == 1 && bits == 8) {
    for (; index + kFloatLanes <= count; index += kFloatLanes)
      hn::StoreU(hn::ConvertTo(d, LoadBytes(data + first + index)), d, to + index);
  } else if (stride == 1) {
    if (first % 2 != 0) to[index++] = WeightAt(data, bits, first);
    for (; index + 2 * kFloatLanes <= count; index += 2 * kFloatLanes) {
      const auto bytes = LoadBytes(data + (first + index) / 2);
      hn::StoreInterleaved2(LowNibbles(bytes), HighNibbles(bytes), d, to + index);
    }
  }
  for (; index < count; ++index) to[index] = WeightAt(data, bits, first + index * stride);
}

void Rescale(float* panel, int64_t rows, int64_t cols, const float* offsets, const float* scales) {
  const Floats d;
  for (int64_t col = 0; col < cols; col += kFloatLanes) {
    const FloatVec offset = hn::LoadU(d, offsets + col);
    const FloatVec scale = hn::LoadU(d, scales + col);
    for (int64_t row = 0; row < rows; ++row) {
      float* at = panel + row * kPanelCols + col;
      hn::StoreU(hn::Mul(hn::Add(hn::LoadU(d, at), offset), scale), d, at);
    }
  }
}

HWY_INLINE FloatVec BroadcastHalf(DType dtype, const std::byte* from) {
  uint16_t bits = 0;
  std::memcpy(&bits, from, sizeof(bits));
  if (dtype == DType::kFloat16) return WidenFloat16(Floats(), hn::Set(hn::Rebind<uint16_t, Floats>(), bits));
  return hn::BitCast(Floats(), hn::Set(hn::RebindToUnsigned<Floats>(), uint32_t{bits} << 16));
}

// Lanes that add up to the dot product of kDotStep terms.
template <int64_t kBits>
HWY_INLINE FloatVec DotStep(const float* x, const std::byte* weights) {
  const Floats d;
  FloatVec sum = hn::Zero(d);
#pragma GCC unroll 2
  for (int64_t k = 0; k < kDotStep; k += 2 * kFloatLanes) {
    const auto bytes = LoadBytes(weights + k * kBits / 8);
    const FloatVec first = kBits == 4 ? LowNibbles(bytes) : hn::ConvertTo(d, bytes);
    sum = hn::MulAdd(first, hn::LoadU(d, x + k), sum);
    if constexpr (kBits == 4) {
      sum = hn::MulAdd(HighNibbles(bytes), hn::LoadU(d, x + k + kFloatLanes), sum);
    } else {
      sum = hn::MulAdd(hn::ConvertTo(d, LoadBytes(weights + k + kFloatLanes)),
                       hn::LoadU(d, x + k + kFloatLanes), sum);
    }
  }
  return sum;
}

// One column after another, so that the weights are a single stream. Only the scaled sum is carried from
// step to step.
template <int64_t kBits, DType kScaleType, bool kHasScalePerStep>
void Dots(const QuantizedDots dots) {
  constexpr int64_t kBytesAhead = 8192;
  const Floats d;
  for (int64_t col = 0; col < dots.cols; ++col) {
    const std::byte* weights = dots.weights + col * dots.column_bytes;
    const float* x = dots.x;
    const auto step = [&](int64_t index) HWY_ATTR {
      return DotStep<kBits>(x + index * kDotStep, weights + index * kDotStep * kBits / 8);
    };
    const int64_t steps = dots.depth / kDotStep;
    const int64_t group_steps = kHasScalePerStep ? 1 : dots.group_size / kDotStep;
    const std::byte* scale = dots.scales.At(0, col);
    FloatVec sum = hn::Zero(d);
    FloatVec other_sum = sum;
#pragma GCC unroll 2
    for (int64_t index = 0; index < steps; scale += dots.scales.row_stride) {
      const FloatVec factor = BroadcastHalf(kScaleType, scale);
      const int64_t end = kHasScalePerStep ? index + 1 : std::min(index + group_steps, steps);
      for (; index < end; ++index) {
        __builtin_prefetch(weights + index * kDotStep * kBits / 8 + kBytesAhead);
        // Two sums take turns, which hides the latency of adding.
        const FloatVec grown = hn::MulAdd(step(index), factor, sum);
        sum = other_sum;
        other_sum = grown;
      }
    }
    dots.sums[col] = hn::GetLane(hn::SumOfLanes(d, hn::Add(sum, other_sum)));
  }
}

template <int64_t kBits>
void DotsOfWidth(const QuantizedDots& dots) {
  if (dots.scales.dtype == DType::kBFloat16) return Dots<kBits, DType::kBFloat16, false>(dots);
  if (dots.group_size == kDotStep) return Dots<kBits, DType::kFloat16, true>(dots);
  Dots<kBits, DType::kFloat16, false>(dots);
}

void AnyDots(const QuantizedDots& dots) { dots.bits == 4 ? DotsOfWidth<4>(dots) : DotsOfWidth<8>(dots); }

}  // namespace

constinit const QuantizedKernels kQuantizedKernels = {&Unpack, &Rescale, &AnyDots};

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
