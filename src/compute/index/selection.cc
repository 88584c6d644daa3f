#include "compute/index/selection.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <numeric>
#include <optional>

#include "acl/error_codes/rt_error_codes.h"
#include "base/debug/dcheck.h"
#include "base/system/thread_pool.h"
#include "base/util/error.h"
#include "base/util/integer.h"
#include "compute/core/element_size.h"
#include "compute/core/row_matrix.h"
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"

namespace foothill::compute {
namespace {

constexpr int64_t kFlagBlock = 1024;
constexpr int64_t kFewestFlagsPerTask = 32 * kFlagBlock;
constexpr int64_t kMostFlagTasks = 256;

int64_t CountFlags(const uint8_t* flags, int64_t count) {
  int64_t total = 0;
  for (int64_t start = 0; start < count; start += 128) {
    uint8_t part = 0;  // narrow, so that a vector holds many
    for (const uint8_t flag : std::span(flags + start, std::min<int64_t>(128, count - start)))
      part += flag != 0 ? 1 : 0;
    total += part;
  }
  return total;
}

// Of a block. There is no branch on a single flag, which a random mask would mispredict every other time.
int64_t FindFlags(const uint8_t* flags, int64_t count, uint16_t* found) {
  int64_t next = 0;
  int64_t at = 0;
  const auto take = [&](int64_t position) {
    found[next] = static_cast<uint16_t>(position);
    next += flags[position] != 0 ? 1 : 0;
  };
  for (; at + 16 <= count; at += 16) {
    if ((LoadUnaligned<uint64_t>(flags + at) | LoadUnaligned<uint64_t>(flags + at + 8)) == 0) continue;
#pragma GCC unroll 16
    for (int64_t each = 0; each < 16; ++each) take(at + each);
  }
  for (; at < count; ++at) take(at);
  return next;
}

// The true flags of one block.
struct Picked {
  int64_t before;  // how many all earlier blocks have
  int64_t start;   // what the offsets count from
  std::span<const uint16_t> offsets;
};

// Tasks count first, so that each knows where its part of the output begins.
int64_t ForEachPicked(const View& view, FunctionRef<void(const Picked&)> visit) {
  if (view.layout.shape.IsEmpty()) return 0;
  FOOTHILL_DCHECK(SizeOf(view.dtype) == 1 && view.layout == Layout::Dense(view.layout.shape));
  const auto* flags = reinterpret_cast<const uint8_t*>(view.data);
  const int64_t count = view.layout.shape.ElementCount();
  const int64_t grain = std::max(kFewestFlagsPerTask, CeilDiv(count, kMostFlagTasks));
  const int64_t tasks = CeilDiv(count, grain);
  std::array<int64_t, kMostFlagTasks + 1> before;
  before[0] = 0;
  ParallelFor(count, grain, [&](int64_t begin, int64_t end) {
    before[begin / grain + 1] = CountFlags(flags + begin, end - begin);
  });
  std::partial_sum(before.begin(), before.begin() + tasks + 1, before.begin());
  ParallelFor(count, grain, [&](int64_t begin, int64_t end) {
    std::array<uint16_t, kFlagBlock> offsets;
    int64_t done = before[begin / grain];
    for (int64_t start = begin; start < end; start += kFlagBlock) {
      const int64_t found = FindFlags(flags + start, std::min(kFlagBlock, end - start), offsets.data());
      if (found > 0) visit({done, start, {offsets.data(), static_cast<size_t>(found)}});
      done += found;
    }
  });
  return before[tasks];
}

template <class Index>
void WritePositions(const View& out, const Shape& shape, const Picked& picked) {
  const int last = shape.rank - 1;
  const int64_t length = shape[last];
  const int64_t row_stride = out.layout.strides[0] * int64_t{sizeof(Index)};
  const int64_t axis_stride = out.layout.strides[1] * int64_t{sizeof(Index)};
  std::byte* row = out.data + picked.before * row_stride;
  // The line is the run along the last axis that the latest flag lay in.
  std::array<int64_t, kMaxRank> line{};
  int64_t line_start = -length;
  for (const uint16_t offset : picked.offsets) {
    const int64_t flat = picked.start + offset;
    if (flat - line_start >= length) {
      int64_t rest = flat / length;
      line_start = rest * length;
      for (int axis = last - 1; axis > 0; --axis) {
        line[axis] = rest % shape[axis];
        rest /= shape[axis];
      }
      line[0] = rest;
    }
    for (int axis = 0; axis < last; ++axis)
      StoreUnaligned(static_cast<Index>(line[axis]), row + axis * axis_stride);
    StoreUnaligned(static_cast<Index>(flat - line_start), row + last * axis_stride);
    row += row_stride;
  }
}

template <int64_t kSize>
void WriteValues(const View& out, const std::byte* values, const Picked& picked) {
  const int64_t stride = out.layout.strides[0] * kSize;
  std::byte* to = out.data + picked.before * stride;
  const std::byte* from = values + picked.start * kSize;
  for (const uint16_t offset : picked.offsets) {
    std::memcpy(to, from + offset * kSize, kSize);
    to += stride;
  }
}

template <int64_t kSize>
void ReadValues(std::byte* out, const std::byte* values, const Picked& picked) {
  const std::byte* from = values + picked.before * kSize;
  for (const uint16_t offset : picked.offsets) {
    std::memcpy(out + (picked.start + offset) * kSize, from, kSize);
    from += kSize;
  }
}

}  // namespace

int64_t CountPicked(const View& flags) {
  std::atomic<int64_t> total = 0;
  ParallelFor(flags.layout.shape.ElementCount(), 8 * kFewestFlagsPerTask, [&](int64_t begin, int64_t end) {
    total += CountFlags(reinterpret_cast<const uint8_t*>(flags.data) + begin, end - begin);
  });
  return total;
}

int64_t ListPositions(const View& out, const View& flags) {
  const auto write = out.dtype == DType::kInt32 ? WritePositions<int32_t> : WritePositions<int64_t>;
  return ForEachPicked(flags, [&](const Picked& picked) {
    if (flags.layout.shape.rank > 0) write(out, flags.layout.shape, picked);
  });
}

int64_t SelectValues(const View& out, const View& values, const View& flags) {
  const auto write = WithElementSize(SizeOf(out.dtype), []<int64_t kSize>() { return &WriteValues<kSize>; });
  return ForEachPicked(flags, [&](const Picked& picked) { write(out, values.data, picked); });
}

void PlaceValues(const View& out, const View& self, const View& values, const View& flags) {
  const int64_t count = CountPicked(flags);
  if (count > values.layout.shape.ElementCount()) {
    Fail(ACL_ERROR_RT_AICORE_EXCEPTION, "mask picks {} elements, but source has only {}", count,
         values.layout.shape.ElementCount());
  }
  if (count == 0) return Copy(out, self);
  const auto read = WithElementSize(SizeOf(out.dtype), []<int64_t kSize>() { return &ReadValues<kSize>; });
  // The rest of the values is not read, and may be far larger.
  View needed = values;
  for (int64_t axis = 0, inner = values.layout.shape.ElementCount(); axis < values.layout.shape.rank;
       ++axis) {
    inner /= values.layout.shape[axis];
    needed = SliceOf(needed, axis, 0, std::min(CeilDiv(count, inner), values.layout.shape[axis]));
  }
  const DenseInput dense(needed, values.dtype);
  std::optional<DenseTemporary> staged;
  const View& target = out.layout == flags.layout ? out : staged.emplace(out.dtype, out.layout.shape).view;
  Copy(target, self);
  ForEachPicked(flags, [&](const Picked& picked) { read(target.data, dense.view().data, picked); });
  Copy(out, target);
}

}  // namespace foothill::compute
