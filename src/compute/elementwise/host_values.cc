#include "compute/elementwise/host_values.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/system/buffer.h"
#include "base/system/float_mode.h"
#include "base/system/thread_pool.h"
#include "compute/core/kernels.h"
#include "compute/elementwise/elementwise.h"

namespace foothill::compute {
namespace {

// Up to this count, converting one value at a time is quicker than padding a block.
constexpr int64_t kFewValues = 8;
// The floats between two loops stay in the first-level cache.
constexpr int64_t kHostTileElements = 1024;
// Of source and target together. Less is not worth handing to another thread.
constexpr int64_t kHostTaskBytes = 128 * kKiB;

// `Exact` is double, int64_t or uint64_t.
template <class To, class Exact>
void StoreAs(std::byte* out, Exact value) {
  if constexpr (HalfType<To>) {
    StoreUnaligned(std::conditional_t<std::is_same_v<To, Float16>, op::fp16_t, op::bfloat16>(value), out);
  } else if constexpr (std::is_same_v<To, Bool> && std::is_floating_point_v<Exact>) {
    StoreUnaligned(std::abs(value) > double{kTruthThreshold}, out);
  } else {
    StoreUnaligned(Convert<To>(value), out);
  }
}

template <class Exact>
constexpr auto kStores = [] {
  PerDType<void (*)(std::byte*, Exact)> stores;
  ForEachElementType([&]<class To>(DType to) {
    if constexpr (!ComplexType<To>) stores[to] = &StoreAs<To, Exact>;
  });
  return stores;
}();

template <class Source>
void ConvertFew(std::byte* out, DType target, const std::byte* in, int64_t count) {
  using Exact = std::conditional_t<std::is_integral_v<Source>,
                                   std::conditional_t<std::is_signed_v<Source>, int64_t, uint64_t>, double>;
  for (int64_t index = 0; index < count; ++index, out += SizeOf(target), in += sizeof(Source)) {
    if constexpr (std::is_same_v<Source, bool>) {
      kStores<Exact>[target](out, *in != std::byte{0});
    } else if constexpr (std::is_class_v<Source>) {
      kStores<Exact>[target](out, Source::FromBits(LoadUnaligned<typename Source::Bits>(in)));
    } else {
      kStores<Exact>[target](out, LoadUnaligned<Source>(in));
    }
  }
}

template <class... Source>
struct SourceTables {
  static constexpr int64_t kSizes[] = {sizeof(Source)...};
  static constexpr void (*kConvertFew[])(std::byte*, DType, const std::byte*,
                                         int64_t) = {&ConvertFew<Source>...};
};
using Sources = abi::SourceTypes<SourceTables>;

const Loop& OnlyLoop(const HostRoute& route, DType target) {
  return route.direct != nullptr ? *route.direct : CastLoop(target, route.stored_as);
}

void RunDense(const Loop& loop, std::byte* out, const std::byte* in, int64_t count) {
  RunLoop(loop, {.out = {out},
                 .in = {in},
                 .repeats = {},
                 .count = count,
                 .parameters = nullptr,
                 .bypass_cache = false});
}

void RunThroughFloat(const Loop& first, const Loop& second, std::byte* out, const std::byte* in,
                     int64_t count) {
  alignas(64) std::byte tile[kHostTileElements * sizeof(float)];
  for (int64_t at = 0; at < count; at += kHostTileElements) {
    const int64_t length = std::min(kHostTileElements, count - at);
    RunDense(first, tile, in + at * SizeOf(first.in[0]), length);
    RunDense(second, out + at * SizeOf(second.out), tile, length);
  }
}

// Map also knows when to bypass the cache.
void RunOnPool(const Loop& loop, std::byte* out, const std::byte* in, int64_t count) {
  const Layout layout = Layout::Dense(Shape::Of({count}));
  const View input = {const_cast<std::byte*>(in), loop.in[0], layout};
  const View output = {out, loop.out, layout};
  Map(loop, {&output, 1}, {&input, 1}, {});
}

void ConvertDisjoint(std::byte* out, DType target, const std::byte* in, size_t source, int64_t count) {
  if (count <= kFewValues) return Sources::kConvertFew[source](out, target, in, count);
  const HostRoutes& routes = ActiveKernels().host_routes;
  const HostRoute& route = routes[source][target];
  const int64_t in_size = Sources::kSizes[source];
  const int64_t both_sizes = in_size + SizeOf(target);
  const bool is_small = count * both_sizes <= kHostTaskBytes;
  if (route.to_float == nullptr) {
    const Loop& loop = OnlyLoop(route, target);
    return is_small ? RunDense(loop, out, in, count) : RunOnPool(loop, out, in, count);
  }
  const Loop& second = OnlyLoop(routes[static_cast<size_t>(abi::SourceType::kFloat32)][target], target);
  if (is_small) return RunThroughFloat(*route.to_float, second, out, in, count);
  ParallelFor(count, RoundUp(kHostTaskBytes / both_sizes, kHostTileElements),
              [&](int64_t begin, int64_t end) {
                RunThroughFloat(*route.to_float, second, out + begin * SizeOf(target), in + begin * in_size,
                                end - begin);
              });
}

}  // namespace

void ConvertHostValues(std::byte* out, DType target, const void* values, abi::SourceType source,
                       int64_t count) {
  const IeeeMode ieee_mode;
  const auto source_index = static_cast<size_t>(source);
  const auto* in = static_cast<const std::byte*>(values);
  const int64_t in_bytes = count * Sources::kSizes[source_index];
  if (!ByteRange::Of(in, in_bytes).Intersects(ByteRange::Of(out, count * SizeOf(target)))) {
    return ConvertDisjoint(out, target, in, source_index, count);
  }
  const Buffer copy = AllocateBuffer(in_bytes);
  std::memcpy(copy.get(), in, in_bytes);
  ConvertDisjoint(out, target, copy.get(), source_index, count);
}

}  // namespace foothill::compute
