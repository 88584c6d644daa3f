// The conversions of host values that no cast loop does, and the choice of loops for each pair of types.
#include "compute/elementwise/host_routes.h"

#include <bit>
#include <cmath>

#include "compute/elementwise/decode_bytes_simd.h"
#include "compute/simd/loop_builder.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

struct IsTrue {
  static constexpr int kParameters = 0;

  template <class Float>
  HWY_INLINE static Bool Apply(Float value) {
    return {std::abs(value) > Float{kTruthThreshold}};
  }
};

// A float that rounds to a half type as the value itself would: where bits are lost, a kept one is set, so
// that the result cannot pass for a tie. Each overload leaves few enough bits for the conversion to be exact.
struct ToStickyFloat {
  static constexpr int kParameters = 0;

  // Keeps 13 bits of the fraction, which a float has room for down to half of bfloat16's least value.
  HWY_INLINE static float Apply(double value) {
    return static_cast<float>(
        std::bit_cast<double>(Fold(std::bit_cast<uint64_t>(value), (uint64_t{1} << 39) - 1)));
  }
  HWY_INLINE static float Apply(int32_t value) { return Apply(static_cast<double>(value)); }
  HWY_INLINE static float Apply(uint32_t value) { return Apply(static_cast<double>(value)); }

  template <class Integer>
    requires(sizeof(Integer) == 8)
  HWY_INLINE static float Apply(Integer value) {
    const auto bits = static_cast<uint64_t>(value);
    const bool is_long = (bits + (std::is_signed_v<Integer> ? uint64_t{1} << 52 : 0)) >> 53 != 0;
    return Apply(static_cast<double>(static_cast<Integer>(Fold(bits, is_long ? 0xFFF : 0))));
  }

 private:
  // Clears the `low` bits, and sets the next one if any of them was set.
  HWY_INLINE static uint64_t Fold(uint64_t bits, uint64_t low) {
    return (bits | ((bits & low) + low)) & ~low;
  }
};

// The element type with the bits of a source type.
template <class Source>
consteval auto StoredAs() {
  if constexpr (std::is_same_v<Source, bool>) {
    return Bool{};
  } else if constexpr (std::is_arithmetic_v<Source>) {
    return Source{};
  } else if constexpr (sizeof(Source) == 1) {
    return uint8_t{};
  } else {
    return std::conditional_t<std::is_same_v<Source, op::fp16_t>, Float16, BFloat16>{};
  }
}

template <class To, class Source>
consteval HostRoute RouteOf() {
  using From = decltype(StoredAs<Source>());
  // An integer that float would round is too large for float16 anyway.
  constexpr bool kWouldRoundTwice =
      (HalfType<To> && std::is_same_v<From, double>) ||
      (std::is_same_v<To, BFloat16> && std::is_integral_v<From> && sizeof(From) >= 4);
  HostRoute route = {.stored_as = kDTypeOf<From>};
  if constexpr (std::is_class_v<Source> && sizeof(Source) == 1) {
    (std::is_same_v<To, float> ? route.direct : route.to_float) = &kDecodeLoop<typename Source::Format>;
  } else if constexpr (kWouldRoundTwice) {
    route.to_float = &kLoopOf<ToStickyFloat, float, From>;
  } else if constexpr (std::is_same_v<To, Bool> && std::is_floating_point_v<Widened<From>>) {
    route.direct = &kLoopOf<IsTrue, Bool, From>;
  }
  return route;
}

template <class... Source>
struct AllRoutes {
  static consteval HostRoutes Make() { return {RoutesFrom<Source>()...}; }

  template <class From>
  static consteval PerDType<HostRoute> RoutesFrom() {
    PerDType<HostRoute> routes;
    ForEachElementType([&]<class To>(DType to) { routes[to] = RouteOf<To, From>(); });
    return routes;
  }
};

}  // namespace

constinit const HostRoutes kHostRoutes = abi::SourceTypes<AllRoutes>::Make();

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
