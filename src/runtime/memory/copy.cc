#include "runtime/memory/copy.h"

#include <cstring>
#include <memory>

#include "base/system/buffer.h"
#include "base/system/thread_pool.h"
#include "runtime/memory/address_space.h"
#include "runtime/memory/pageable_writes.h"
#include "runtime/observer.h"
#include "runtime/streams/capture.h"

namespace foothill {
namespace {

// Large enough for the C library's fastest copy.
constexpr int64_t kBytesPerTask = 4 * kMiB;

void CheckOperand(const char* name, const void* start, size_t size) {
  NotNull(start, name);
  if (size > PTRDIFF_MAX)
    Fail(ACL_ERROR_INVALID_PARAM, "the size of {} is {}; has it overflowed?", name, size);
  if (const auto fault = FindAccessFault(start, ByteRange::Of(start, size))) {
    Fail({Mistake::kBadAccess, start}, ACL_ERROR_INVALID_PARAM, "{} {}", name, *fault);
  }
}

size_t SpanOfRows(const char* pitch_name, size_t pitch, size_t width, size_t height) {
  if (width > pitch) Fail(ACL_ERROR_INVALID_PARAM, "width is {}, more than {}, {}", width, pitch_name, pitch);
  size_t span = 0;
  if (__builtin_mul_overflow(pitch, height - 1, &span) || __builtin_add_overflow(span, width, &span)) {
    Fail(ACL_ERROR_INVALID_PARAM, "{} times height overflows: {} x {}", pitch_name, pitch, height);
  }
  return span;
}

void Move(void* destination, const void* source, size_t size) {
  if (ByteRange::Of(destination, size).Intersects(ByteRange::Of(source, size))) {
    std::memmove(destination, source, size);
    return;
  }
  ParallelFor(static_cast<int64_t>(size), kBytesPerTask, [&](int64_t begin, int64_t end) {
    std::memcpy(static_cast<std::byte*>(destination) + begin, static_cast<const std::byte*>(source) + begin,
                end - begin);
  });
}

void Set(void* destination, int value, size_t size) {
  ParallelFor(static_cast<int64_t>(size), kBytesPerTask, [&](int64_t begin, int64_t end) {
    std::memset(static_cast<std::byte*>(destination) + begin, value, end - begin);
  });
}

void MoveRows(void* destination, size_t destination_pitch, const void* source, size_t source_pitch,
              size_t width, size_t height) {
  const int64_t rows_per_task = CeilDiv(kBytesPerTask, static_cast<int64_t>(width));
  ParallelFor(static_cast<int64_t>(height), rows_per_task, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      std::memcpy(static_cast<std::byte*>(destination) + row * destination_pitch,
                  static_cast<const std::byte*>(source) + row * source_pitch, width);
    }
  });
}

Work CopyWork(const char* name, Stream* stream, Touch destination, Touch source) {
  return {name,
          Work::Kind::kCopy,
          stream,
          {{.touches = {std::move(destination), std::move(source)}, .only_moves = true}}};
}

Work CopyWork(const char* name, Stream* stream, void* destination, const void* source, size_t size) {
  return CopyWork(name, stream, Touch::OfBytes("dst", destination, size, true),
                  Touch::OfBytes("src", source, size, false));
}

Work FillWork(const char* name, Stream* stream, void* destination, size_t size) {
  return {
      name, Work::Kind::kFill, stream, {{.touches = {Touch::OfBytes("devPtr", destination, size, true)}}}};
}

// Does it in the caller.
template <class Describe, class Body>
void Perform(const Describe& describe, const Body& body) {
  if (MayBeObserved()) return SubmitObserved(describe(), {}, [&](size_t /*step*/) { body(); });
  body();
}

}  // namespace

void CopyBytes(void* destination, const void* source, size_t size) {
  if (size == 0) return;
  CheckOperand("dst", destination, size);
  CheckOperand("src", source, size);
  Perform([&] { return CopyWork("aclrtMemcpy", nullptr, destination, source, size); },
          [&] { Move(destination, source, size); });
}

void CopyBytesAsync(void* destination, const void* source, size_t size, Stream& stream) {
  constexpr const char* kName = "aclrtMemcpyAsync";
  if (size == 0) return;
  CheckOperand("dst", destination, size);
  CheckOperand("src", source, size);
  if (IsCapturing(stream))
    return Capture(stream, {kName, [=](Stream& later) { CopyBytesAsync(destination, source, size, later); }});
  // A program may free a pageable source as soon as the call returns, so it is read now: straight into place
  // if the stream allows, else into a snapshot. If queued work is about to fill it, that goes first.
  const bool read_now = IsPageable(source);
  if (read_now && IsWritePending(ByteRange::Of(source, size))) stream.Mark()->Await();
  const Cost cost = read_now ? Cost{} : Cost::OfBytes(2.0 * static_cast<double>(size));
  if (!MayBeObserved() && stream.TryRunNow(kName, cost, [&] { Move(destination, source, size); })) return;
  std::shared_ptr<std::byte[]> snapshot;
  if (read_now) {
    snapshot = AllocateBuffer(size);
    Move(snapshot.get(), source, size);
  }
  const auto move = [=, pending = AnnounceWrite(ByteRange::Of(destination, size))] {
    Move(destination, snapshot ? snapshot.get() : source, size);
  };
  if (!MayBeObserved()) return stream.Enqueue(kName, move);
  SubmitObserved(CopyWork(kName, &stream, destination, source, size), cost,
                 [move](size_t /*step*/) { move(); });
}

void CopyRows(void* destination, size_t destination_pitch, const void* source, size_t source_pitch,
              size_t width, size_t height) {
  if (width == 0 || height == 0) return;
  const size_t destination_span = SpanOfRows("dpitch", destination_pitch, width, height);
  const size_t source_span = SpanOfRows("spitch", source_pitch, width, height);
  CheckOperand("dst", destination, destination_span);
  CheckOperand("src", source, source_span);
  const auto describe = [&] {
    return CopyWork("aclrtMemcpy2d", nullptr,
                    Touch::OfRows("dst", destination, destination_pitch, width, height, true),
                    Touch::OfRows("src", source, source_pitch, width, height, false));
  };
  Perform(describe, [&] {
    Buffer snapshot;
    if (ByteRange::Of(destination, destination_span).Intersects(ByteRange::Of(source, source_span))) {
      snapshot = AllocateBuffer(source_span);
      Move(snapshot.get(), source, source_span);
    }
    MoveRows(destination, destination_pitch, snapshot ? snapshot.get() : source, source_pitch, width, height);
  });
}

void FillBytes(void* destination, int value, size_t size) {
  if (size == 0) return;
  CheckOperand("devPtr", destination, size);
  Perform([&] { return FillWork("aclrtMemset", nullptr, destination, size); },
          [&] { Set(destination, value, size); });
}

void FillBytesAsync(void* destination, int value, size_t size, Stream& stream) {
  if (size == 0) return;
  CheckOperand("devPtr", destination, size);
  constexpr const char* kName = "aclrtMemsetAsync";
  if (IsCapturing(stream))
    return Capture(stream, {kName, [=](Stream& later) { FillBytesAsync(destination, value, size, later); }});
  const Cost cost = Cost::OfBytes(static_cast<double>(size));
  const auto fill = [=, pending = AnnounceWrite(ByteRange::Of(destination, size))] {
    Set(destination, value, size);
  };
  if (!MayBeObserved()) return stream.Submit(kName, cost, fill);
  SubmitObserved(FillWork(kName, &stream, destination, size), cost, [fill](size_t /*step*/) { fill(); });
}

}  // namespace foothill
