// Conversions between every two dtypes.
#include "compute/elementwise/truncate_simd.h"
#include "compute/simd/loop_builder.h"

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
  using Element = std::array<std::byte, kSize>;
  Cursor<Element, Element> in(run);
  if (run.bypass_cache) {
    for (; in.HasBlock(); in.NextBlock()) CopyBlock<true, kBytes>(in.out(), in[0]);
  } else {
    for (; in.HasBlock(); in.NextBlock()) CopyBlock<false, kBytes>(in.out(), in[0]);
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
