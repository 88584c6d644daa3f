// Conversions between every two dtypes.
#include "compute/simd/loop_builder.h"
#include "compute/simd/truncate.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// Loading and storing do the widening and narrowing.
template <class To>
struct ConvertTo {
  static constexpr int kParameters = 0;

  template <class From>
  HWY_INLINE static auto Apply(From value) {
    if constexpr (std::is_arithmetic_v<From> || ComplexType<From> || std::is_same_v<From, Bool>) {
      return Convert<Widened<To>>(value);
    } else {
      return value;
    }
  }
};

template <size_t kSize>
void CopyBlocks(const Run& run) {
  constexpr int64_t kBytes = kLoopBlock * kSize;
  const std::byte* in = run.in[0];
  const int64_t step = run.repeats[0] ? 0 : kBytes;
  std::byte* const end = run.out + run.count * kSize;
  if (run.bypass_cache) {
    for (std::byte* out = run.out; out != end; out += kBytes, in += step) CopyBlock<true, kBytes>(out, in);
  } else {
    for (std::byte* out = run.out; out != end; out += kBytes, in += step) CopyBlock<false, kBytes>(out, in);
  }
}

template <class To, class From>
consteval Loop CastLoopOf() {
  constexpr bool kKeepsBits =
      std::is_same_v<To, From> ||
      (std::is_integral_v<To> && std::is_integral_v<From> && sizeof(To) == sizeof(From));
  if constexpr (kKeepsBits) {
    return {&CopyBlocks<sizeof(To)>, 1, kDTypeOf<To>, {kDTypeOf<From>}};
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<Widened<From>>) {
    return {&BlockByBlock<To, From, TruncateBlock<To, Widened<From>>>, 1, kDTypeOf<To>, {kDTypeOf<From>}};
  } else {
    return kLoopOf<ConvertTo<To>, To, From>;
  }
}

consteval PerDType<PerDType<Loop>> AllCastLoops() {
  PerDType<PerDType<Loop>> loops;
  ForEachElementType([&]<class To>(DType to) {
    ForEachElementType([&]<class From>(DType from) { loops[to][from] = CastLoopOf<To, From>(); });
  });
  return loops;
}

}  // namespace

constinit const PerDType<PerDType<Loop>> kCastLoops = AllCastLoops();

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
