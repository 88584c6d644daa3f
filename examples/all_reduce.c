/* Sums a vector over all devices of one process: foothill run --devices 4 ./all_reduce */
#include <stdio.h>
#include <stdlib.h>

#include "acl/acl.h"
#include "hccl/hccl.h"

#define CHECK(call)                                  \
  do {                                               \
    if ((call) != 0) {                               \
      fprintf(stderr, "%s\n", aclGetRecentErrMsg()); \
      exit(1);                                       \
    }                                                \
  } while (0)

enum { kMaxRanks = 64, kCount = 3 };

int main(void) {
  uint32_t ranks = 0;
  int32_t devices[kMaxRanks];
  HcclComm comms[kMaxRanks];
  aclrtStream streams[kMaxRanks];
  void* buffers[kMaxRanks];
  float sum[kCount] = {0};

  CHECK(aclInit(NULL));
  CHECK(aclrtGetDeviceCount(&ranks));
  for (uint32_t rank = 0; rank < ranks; ++rank) devices[rank] = (int32_t)rank;
  CHECK(HcclCommInitAll(ranks, devices, comms));

  /* A collective is only queued, so one thread can make the calls of all ranks before it waits. */
  for (uint32_t rank = 0; rank < ranks; ++rank) {
    const float values[kCount] = {1, (float)rank, (float)(rank * rank)};
    CHECK(aclrtSetDevice(devices[rank]));
    CHECK(aclrtCreateStream(&streams[rank]));
    CHECK(aclrtMalloc(&buffers[rank], sizeof(values), ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(aclrtMemcpy(buffers[rank], sizeof(values), values, sizeof(values), ACL_MEMCPY_HOST_TO_DEVICE));
    CHECK(HcclAllReduce(buffers[rank], buffers[rank], kCount, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM,
                        comms[rank], streams[rank]));
  }

  for (uint32_t rank = 0; rank < ranks; ++rank) {
    CHECK(aclrtSetDevice(devices[rank]));
    CHECK(aclrtSynchronizeStream(streams[rank]));
    CHECK(aclrtMemcpy(sum, sizeof(sum), buffers[rank], sizeof(sum), ACL_MEMCPY_DEVICE_TO_HOST));
    printf("rank %u: %g %g %g\n", rank, sum[0], sum[1], sum[2]);
    CHECK(aclrtFree(buffers[rank]));
    CHECK(aclrtDestroyStream(streams[rank]));
    CHECK(HcclCommDestroy(comms[rank]));
  }
  CHECK(aclFinalize());
  return 0;
}
