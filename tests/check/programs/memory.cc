// Mistakes with memory and streams.
#include <cstring>

#include "aclnnop/aclnn_copy.h"
#include "aclnnop/aclnn_exp.h"
#include "aclnnop/aclnn_zero.h"
#include "cases.h"
#include "foothill/pool.h"

CASE(CopyBeforeSync, "missing-sync") {
  uint8_t* x = Zeros(256);
  aclrtStream stream = NewStream();
  RUN(InplaceExp, stream, Tensor(x, 64));  // noted
  if (fixed) aclrtSynchronizeStream(stream);
  aclrtMemcpy(Host(), 256, x, 256, kToHost);  // reported
}

CASE(SecondStreamWithoutWait, "missing-sync") {
  aclTensor* x = Tensor(Zeros(256), 64);
  aclrtStream first = NewStream();
  aclrtStream second = NewStream();
  aclrtEvent event = NewEvent();
  RUN(InplaceExp, first, x);  // noted
  aclrtRecordEvent(event, first);
  if (fixed) aclrtStreamWaitEvent(second, event);
  RUN(Exp, second, x, Tensor(Fresh(256), 64));  // reported
}

CASE(EventRecordedTooEarly, "missing-sync") {
  uint8_t* x = Zeros(256);
  aclrtStream stream = NewStream();
  aclrtEvent event = NewEvent();
  aclrtRecordEvent(event, stream);
  RUN(Exp, stream, Tensor(x, 64), Tensor(Fresh(256), 64));  // noted
  if (fixed) aclrtRecordEvent(event, stream);
  aclrtSynchronizeEvent(event);
  aclrtMemset(x, 256, 0, 256);  // reported
}

CASE(InterleavedViewsOnTwoStreams, "missing-sync") {
  uint8_t* x = Zeros(1024);
  RUN(InplaceZero, NewStream(), Tensor(x, 64, ACL_FLOAT, 2));                    // noted
  RUN(InplaceZero, NewStream(), Tensor(x + (fixed ? 4 : 8), 64, ACL_FLOAT, 2));  // reported
}

CASE(PinnedResultReadEarly, "missing-sync") {
  uint8_t* result = Pinned(256);
  aclrtMemcpyAsync(result, 256, Zeros(256), 256, kToHost, nullptr);  // noted
  if (fixed) aclrtSynchronizeStream(nullptr);
  Host()[0] = result[5];  // reported
}

CASE(PinnedSourceRefilledEarly, "missing-sync") {
  constexpr size_t kHalf = 100000;
  uint8_t* halves = Pinned(2 * kHalf);
  aclrtMemcpyAsync(Fresh(kHalf), kHalf, halves, kHalf, kToDevice, nullptr);  // noted
  Host()[0] = halves[0];
  halves[fixed ? kHalf : 0] = 1;  // reported
}

CASE(TensorLargerThanAllocation, "out-of-bounds") {
  RUN(InplaceZero, nullptr, Tensor(Fresh(fixed ? 1024 : 256), 256));  // reported
}

CASE(TensorLargerThanPiece, "out-of-bounds") {
  uint8_t* pool = Fresh(4096);
  foothill_pool_take(pool + 512, fixed ? 256 : 64);   // noted
  RUN(InplaceZero, nullptr, Tensor(pool + 512, 64));  // reported
}

CASE(CopyLargerThanAllocation, "out-of-bounds") {
  aclrtMemcpy(Fresh(fixed ? 512 : 128), 512, Host(), 512, kToDevice);  // reported
}

CASE(OneElementTooMany, "padding-write") {
  RUN(InplaceZero, nullptr, Tensor(Fresh(40), fixed ? 10 : 11));  // reported
}

CASE(LaunchAfterFree, "use-after-free") {
  uint8_t* x = Zeros(256);
  if (!fixed) aclrtFree(x);                 // noted
  RUN(InplaceExp, nullptr, Tensor(x, 64));  // reported
}

CASE(PieceUsedAfterReturn, "use-after-free") {
  uint8_t* pool = Fresh(4096);
  foothill_pool_take(pool, 256);
  if (!fixed) foothill_pool_return(pool);       // noted
  RUN(InplaceZero, nullptr, Tensor(pool, 64));  // reported
  if (fixed) foothill_pool_return(pool);
  foothill_pool_take(pool, 0);
  foothill_pool_return(pool);
}

CASE(InputFreedBeforeSync, "freed-in-use") {
  uint8_t* x = Zeros(256);
  RUN(Exp, nullptr, Tensor(x, 64), Tensor(Fresh(256), 64));  // noted
  if (fixed) aclrtSynchronizeDevice();
  aclrtFree(x);  // reported
}

CASE(PinnedSourceFreedBeforeSync, "freed-in-use") {
  uint8_t* source = Pinned(256);
  aclrtStream stream = NewStream();
  aclrtMemcpyAsync(Fresh(256), 256, source, 256, kToDevice, stream);  // noted
  aclrtSynchronizeStream(fixed ? stream : nullptr);
  aclrtFreeHost(source);  // reported
}

CASE(FreedTwice, "bad-free") {
  uint8_t* x = Fresh(256);
  aclrtFree(x);                    // noted
  aclrtFree(fixed ? nullptr : x);  // reported
}

CASE(FreedByTheWrongCall, "bad-free") {
  uint8_t* x = Pinned(256);
  (fixed ? aclrtFreeHost : aclrtFree)(x);  // reported
}

CASE(InputNeverCopied, "uninitialized") {
  uint8_t* x = Fresh(256);
  aclrtMemcpy(x, 256, Host(), fixed ? 256 : 64, kToDevice);
  RUN(InplaceExp, nullptr, Tensor(x, 64));  // reported
}

CASE(GapsOfAStridedOutput, "uninitialized") {
  uint8_t* x = Fresh(64);
  RUN(InplaceZero, nullptr, Tensor(x, 32, ACL_INT8, 2));
  if (fixed) RUN(InplaceZero, nullptr, Tensor(x + 1, 32, ACL_INT8, 2));
  aclrtSynchronizeStream(nullptr);
  aclrtMemcpy(Host(), 64, x, 64, kToHost);  // reported
}

CASE(UndefinedValuesMovedAround, "uninitialized") {
  uint8_t* x = Fresh(256);
  uint8_t* y = Zeros(256);
  uint8_t* z = Zeros(256);
  aclrtMemset(x, 256, 0, 128);
  aclrtMemcpy(y, 256, x, 256, kOnDevice);
  RUN(InplaceCopy, nullptr, Tensor(z, 64), Tensor(y, 64));
  RUN(InplaceExp, nullptr, Tensor(z, fixed ? 32 : 64));  // reported
}

CASE(PieceKeepsNothing, "uninitialized") {
  uint8_t* pool = Zeros(4096);
  foothill_pool_take(pool, 256);
  if (fixed) aclrtMemset(pool, 256, 0, 256);
  RUN(InplaceExp, nullptr, Tensor(pool, 64));  // reported
}

CASE(TensorOverHostMemory, "host-pointer") {
  RUN(InplaceZero, nullptr, Tensor(fixed ? Pinned(256) : Host(), 64));  // reported
}

CASE(CopyTheWrongWayRound, "copy-kind") {
  aclrtMemcpy(Host(), 256, Zeros(256), 256, fixed ? kToHost : kToDevice);  // reported
}

CASE(DeviceCopyFromTheHost, "copy-kind") {
  aclrtMemcpyAsync(Fresh(256), 256, fixed ? Pinned(256) : Host(), 256, kOnDevice, nullptr);  // reported
}

CASE(HostReadsAResult, "host-access") {
  uint8_t* x = Zeros(256);
  for (int step = 0; step < 100; ++step) RUN(InplaceZero, nullptr, Tensor(x, 64));
  aclrtSynchronizeStream(nullptr);
  if (fixed) aclrtMemcpy(Host(), 1, x + 7, 1, kToHost);
  if (!fixed) Host()[0] = x[7];  // reported
}

CASE(PlainMemcpyToTheDevice, "host-access") {
  const size_t size = 1000 + Host()[0];
  uint8_t* x = Fresh(size);
  if (fixed) aclrtMemcpy(x, size, Host(), size, kToDevice);
  if (!fixed) std::memcpy(x, Host(), size);  // reported
}
