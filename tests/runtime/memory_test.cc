// Runs with FOOTHILL_DEVICES=2 and FOOTHILL_DEVICE_MEMORY=1G.

#include "support/streams.h"

namespace test {
namespace {

constexpr size_t kMiB = size_t{1} << 20;
constexpr aclError kInvalid = ACL_ERROR_INVALID_PARAM;

size_t FreeBytes() {
  size_t free = 0;
  size_t total = 0;
  Must(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total));
  EXPECT_EQ(total, 1024 * kMiB);
  return free;
}

aclrtPhysicalMemProp OnDevice(uint32_t device) {
  return {ACL_MEM_HANDLE_TYPE_NONE,
          ACL_MEM_ALLOCATION_TYPE_PINNED,
          ACL_HBM_MEM_HUGE,
          {device, ACL_MEM_LOCATION_TYPE_DEVICE},
          0};
}

TEST(Memory, IsPaddedAlignedAndCountedPerDevice) {
  const size_t before = FreeBytes();
  {
    const Allocation memory(33);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(memory.data()) % 512, 0U);
    EXPECT_EQ(before - FreeBytes(), 96U);
    ASSERT_OK(aclrtSetDevice(1));
    EXPECT_EQ(FreeBytes(), 1024 * kMiB);
  }
  ASSERT_OK(aclrtSetDevice(0));
  EXPECT_EQ(FreeBytes(), before);
}

TEST(Memory, RunsOutAndRecovers) {
  void* first = nullptr;
  void* second = nullptr;
  ASSERT_OK(aclrtMalloc(&first, 600 * kMiB, ACL_MEM_MALLOC_HUGE_FIRST));
  EXPECT_FAILS(aclrtMalloc(&second, 600 * kMiB, ACL_MEM_MALLOC_HUGE_FIRST), 207001,
               "device 0 is out of memory");
  EXPECT_FAILS(aclrtMalloc(&second, SIZE_MAX - 8, ACL_MEM_MALLOC_HUGE_FIRST), 207001, "overflowed");
  EXPECT_FAILS(aclrtMallocHost(&second, size_t{1} << 55), 207001, "host is out of memory");
  EXPECT_EQ(second, nullptr);
  ASSERT_OK(aclrtFree(first));
  ASSERT_OK(aclrtMalloc(&second, 600 * kMiB, ACL_MEM_MALLOC_NORMAL_ONLY));
  ASSERT_OK(aclrtFree(second));
}

TEST(Memory, RefusesBadAllocationsAndFrees) {
  void* device = nullptr;
  void* pinned = nullptr;
  EXPECT_FAILS(aclrtMalloc(nullptr, 8, ACL_MEM_MALLOC_HUGE_FIRST), kInvalid, "devPtr is null");
  EXPECT_FAILS(aclrtMalloc(&device, 0, ACL_MEM_MALLOC_HUGE_FIRST), kInvalid, "size is 0");
  EXPECT_FAILS(aclrtMalloc(&device, 8, static_cast<aclrtMemMallocPolicy>(77)), kInvalid, "policy is 77");
  EXPECT_FAILS(aclrtFree(nullptr), kInvalid, "devPtr is null");
  EXPECT_FAILS(aclrtFree(static_cast<void*>(&device)), kInvalid, "not allocated by the runtime");
  ASSERT_OK(aclrtMalloc(&device, 64, ACL_MEM_TYPE_HIGH_BAND_WIDTH));
  ASSERT_OK(aclrtMallocHost(&pinned, 64));
  EXPECT_FAILS(aclrtFree(static_cast<char*>(device) + 8), kInvalid,
               "8 bytes into a device allocation of 64 bytes");
  EXPECT_FAILS(aclrtFree(pinned), kInvalid, "freed by aclrtFreeHost");
  EXPECT_FAILS(aclrtFreeHost(device), kInvalid, "freed by aclrtFree");
  EXPECT_OK(aclrtFree(device));
  EXPECT_OK(aclrtFreeHost(pinned));
  const Allocation same_size(64);  // must not be what the second free hits
  EXPECT_FAILS(aclrtFree(device), kInvalid, "double free");
  EXPECT_FAILS(aclrtFreeHost(pinned), kInvalid, "double free");
}

TEST(Memory, AFreeLeavesItToQueuedWork) {
  const Stream stream;
  const Allocation out(4 * kMiB);
  Gate gate(stream);
  {
    const Allocation source(4 * kMiB, 'x');
    ASSERT_OK(
        aclrtMemcpyAsync(out.data(), 4 * kMiB, source.data(), 4 * kMiB, ACL_MEMCPY_DEVICE_TO_DEVICE, stream));
  }
  for (int round = 0; round < 300; ++round) const Allocation churn(4096, 'y');
  gate.Open();
  ASSERT_OK(aclrtSynchronizeStream(stream));
  EXPECT_TRUE(out.Read() == std::string(4 * kMiB, 'x'));
}

TEST(Copy, LargeAndOverlapping) {
  const size_t size = 9 * kMiB + 5;
  std::string pattern(size, 0);
  for (size_t index = 0; index < size; ++index) pattern[index] = static_cast<char>(index % 251);
  const Allocation memory(size);
  ASSERT_OK(aclrtMemcpy(memory.data(), size, pattern.data(), size, ACL_MEMCPY_HOST_TO_DEVICE));
  ASSERT_OK(aclrtMemcpy(memory.data() + 3, size - 3, memory.data(), size - 3, ACL_MEMCPY_DEVICE_TO_DEVICE));
  EXPECT_TRUE(memory.Read() == pattern.substr(0, 3) + pattern.substr(0, size - 3));
}

TEST(Copy, Rows) {
  const Allocation memory(12, '.');
  ASSERT_OK(aclrtMemcpy2d(memory.data(), 4, "abcdefgh", 3, 2, 3, ACL_MEMCPY_HOST_TO_DEVICE));
  EXPECT_EQ(memory.Read(), "ab..de..gh..");
  ASSERT_OK(aclrtMemcpy2d(memory.data() + 4, 4, memory.data(), 4, 2, 2, ACL_MEMCPY_DEVICE_TO_DEVICE));
  EXPECT_EQ(memory.Read(), "ab..ab..de..");
}

TEST(Copy, RefusesWhatDoesNotFitAndWritesNothing) {
  const Allocation memory(32, '.');
  char* data = memory.data();
  std::string host(256, 'h');
  const aclrtMemcpyKind up = ACL_MEMCPY_HOST_TO_DEVICE;
  EXPECT_FAILS(aclrtMemcpy(data, 8, host.data(), 9, up), kInvalid,
               "count is 9 bytes, more than the destination holds");
  EXPECT_FAILS(aclrtMemcpyAsync(data, 8, host.data(), 9, up, nullptr), kInvalid, "destMax is 8");
  EXPECT_FAILS(aclrtMemcpy(data, 256, host.data(), 65, up), kInvalid, "dst does not fit");
  EXPECT_FAILS(aclrtMemcpyAsync(data, 256, host.data(), 65, up, nullptr), kInvalid, "dst does not fit");
  EXPECT_FAILS(aclrtMemcpy(host.data(), 256, data, 65, ACL_MEMCPY_DEVICE_TO_HOST), kInvalid,
               "src does not fit");
  EXPECT_FAILS(aclrtMemcpy(data, SIZE_MAX, host.data(), SIZE_MAX, up), kInvalid, "overflowed");
  EXPECT_FAILS(aclrtMemcpy(nullptr, 8, host.data(), 8, up), kInvalid, "dst is null");
  EXPECT_FAILS(aclrtMemcpy(data, 8, nullptr, 8, up), kInvalid, "src is null");
  EXPECT_FAILS(aclrtMemcpy(data, 8, host.data(), 8, static_cast<aclrtMemcpyKind>(9)), kInvalid, "kind is 9");
  EXPECT_FAILS(aclrtMemset(data, 8, 0, 9), kInvalid, "maxCount is 8");
  EXPECT_FAILS(aclrtMemsetAsync(data, 99, 0, 99, nullptr), kInvalid, "devPtr does not fit");
  EXPECT_FAILS(aclrtMemcpy2d(data, 2, host.data(), 4, 3, 2, up), kInvalid, "width is 3, more than dpitch");
  EXPECT_FAILS(aclrtMemcpy2d(data, 32, host.data(), 4, 4, 3, up), kInvalid, "dst does not fit");
  EXPECT_FAILS(aclrtMemcpy2d(data, SIZE_MAX / 2, host.data(), 4, 4, 5, up), kInvalid, "overflows");
  EXPECT_OK(aclrtMemcpy(nullptr, 0, nullptr, 0, up));
  EXPECT_EQ(memory.Read(), std::string(32, '.'));
  EXPECT_EQ(host, std::string(256, 'h'));
}

TEST(Copy, APageableSourceIsReadAtOnceAndAPinnedOneInStreamOrder) {
  const Stream stream;
  const Allocation memory(2);
  void* pinned = nullptr;
  ASSERT_OK(aclrtMallocHost(&pinned, 1));
  char pageable = 'a';
  *static_cast<char*>(pinned) = 'a';
  char unrelated = 0;
  Gate gate(stream);
  ASSERT_OK(aclrtMemcpyAsync(&unrelated, 1, memory.data(), 1, ACL_MEMCPY_DEVICE_TO_HOST, stream));
  ASSERT_OK(aclrtMemcpyAsync(memory.data(), 1, &pageable, 1, ACL_MEMCPY_HOST_TO_DEVICE, stream));
  ASSERT_OK(aclrtMemcpyAsync(memory.data() + 1, 1, pinned, 1, ACL_MEMCPY_HOST_TO_DEVICE, stream));
  pageable = 'b';
  *static_cast<char*>(pinned) = 'b';
  gate.Open();
  ASSERT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(memory.Read(), "ab");
  EXPECT_OK(aclrtFreeHost(pinned));
}

TEST(Copy, ARoundTripThroughPageableMemoryKeepsStreamOrder) {
  const size_t size = 32 * kMiB;
  const Stream stream;
  const Allocation from(size);
  const Allocation to(size);
  std::string host(size, 'h');
  ASSERT_OK(aclrtMemsetAsync(from.data(), size, 'd', size, stream));
  ASSERT_OK(aclrtMemcpyAsync(host.data(), size, from.data(), size, ACL_MEMCPY_DEVICE_TO_HOST, stream));
  ASSERT_OK(aclrtMemcpyAsync(to.data(), size, host.data(), size, ACL_MEMCPY_HOST_TO_DEVICE, stream));
  ASSERT_OK(aclrtSynchronizeStream(stream));
  EXPECT_TRUE(to.Read() == std::string(size, 'd'));
}

TEST(VirtualMemory, MappingsJoinAndKeepTheirContents) {
  aclrtPhysicalMemProp properties = OnDevice(0);
  size_t granule = 0;
  ASSERT_OK(
      aclrtMemGetAllocationGranularity(&properties, ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED, &granule));
  ASSERT_EQ(granule, 2 * kMiB);
  const size_t before = FreeBytes();
  void* reserved = nullptr;
  ASSERT_OK(aclrtReserveMemAddress(&reserved, 64 * 1024 * kMiB + 12345, 0, nullptr, 1));
  EXPECT_EQ(FreeBytes(), before);
  char* base = static_cast<char*>(reserved);
  aclrtDrvMemHandle handles[2];
  for (size_t index = 0; index < 2; ++index) {
    ASSERT_OK(aclrtMallocPhysical(&handles[index], granule, &properties, 0));
    ASSERT_OK(aclrtMapMem(base + index * granule, granule, 0, handles[index], 0));
  }
  EXPECT_EQ(before - FreeBytes(), 2 * granule);
  ASSERT_OK(aclrtMemcpy(base + granule - 2, 4, "abcd", 4, ACL_MEMCPY_HOST_TO_DEVICE));
  EXPECT_FAILS(aclrtMemset(base, 3 * granule, 0, 2 * granule + 1), kInvalid, "nothing is mapped");

  ASSERT_OK(aclrtUnmapMem(base + granule));
  EXPECT_FAILS(aclrtMemset(base + granule, 1, 0, 1), kInvalid, "nothing is mapped");
  ASSERT_OK(aclrtMapMem(base + 5 * granule, granule, 0, handles[1], 0));
  for (aclrtDrvMemHandle handle : handles) ASSERT_OK(aclrtFreePhysical(handle));
  std::string moved(2, '?');
  ASSERT_OK(aclrtMemcpy(moved.data(), 2, base + 5 * granule, 2, ACL_MEMCPY_DEVICE_TO_HOST));
  EXPECT_EQ(moved, "cd");

  EXPECT_FAILS(aclrtReleaseMemAddress(base), kInvalid, "still has 2 mappings");
  ASSERT_OK(aclrtUnmapMem(base));
  ASSERT_OK(aclrtUnmapMem(base + 5 * granule));
  ASSERT_OK(aclrtReleaseMemAddress(base));
  EXPECT_EQ(FreeBytes(), before);
}

TEST(Memory, ABlockingCallbackGetsBackWhatItFrees) {
  const Stream stream;
  ASSERT_OK(aclrtSubscribeReport(pthread_self(), stream));
  const auto churn = [](void* rounds) {
    for (void* memory = nullptr; *static_cast<int*>(rounds) < 20; ++*static_cast<int*>(rounds)) {
      ASSERT_OK(aclrtMalloc(&memory, 200 * kMiB, ACL_MEM_MALLOC_HUGE_FIRST));
      ASSERT_OK(aclrtFree(memory));
    }
  };
  int rounds = 0;
  ASSERT_OK(aclrtLaunchCallback(churn, &rounds, ACL_CALLBACK_BLOCK, stream));
  EXPECT_OK(aclrtProcessReport(-1));
  EXPECT_EQ(rounds, 20);
  EXPECT_OK(aclrtUnSubscribeReport(pthread_self(), stream));
}

TEST(VirtualMemory, RefusesMisuse) {
  const size_t granule = 2 * kMiB;
  const aclrtPhysicalMemProp properties = OnDevice(0);
  const aclrtPhysicalMemProp elsewhere = OnDevice(2);
  void* reserved = nullptr;
  aclrtDrvMemHandle handle = nullptr;
  EXPECT_FAILS(aclrtReserveMemAddress(&reserved, granule, 3, nullptr, 0), kInvalid, "alignment is 3");
  EXPECT_FAILS(aclrtMallocPhysical(&handle, granule, &elsewhere, 0), ACL_ERROR_RT_INVALID_DEVICEID,
               "no device 2");
  EXPECT_FAILS(aclrtMallocPhysical(&handle, 2048 * kMiB, &properties, 0), 207001, "out of memory");
  ASSERT_OK(aclrtReserveMemAddress(&reserved, 3 * granule, 0, nullptr, 0));
  ASSERT_OK(aclrtMallocPhysical(&handle, 2 * granule, &properties, 0));
  char* base = static_cast<char*>(reserved);
  EXPECT_FAILS(aclrtMapMem(base + 4096, granule, 0, handle, 0), kInvalid, "multiple of 2 MiB");
  EXPECT_FAILS(aclrtMapMem(base, 4096, 0, handle, 0), kInvalid, "multiples of 2 MiB");
  EXPECT_FAILS(aclrtMapMem(base, 3 * granule, 0, handle, 0), kInvalid, "do not fit in the handle's");
  EXPECT_FAILS(aclrtMapMem(base + 2 * granule, 2 * granule, 0, handle, 0), kInvalid,
               "do not fit in an address reservation");
  EXPECT_FAILS(aclrtMapMem(Allocation(8).data(), granule, 0, handle, 0), kInvalid, "not an address reserved");
  ASSERT_OK(aclrtMapMem(base, 2 * granule, 0, handle, 0));
  EXPECT_FAILS(aclrtMapMem(base + granule, granule, 0, handle, 0), kInvalid, "already mapped");
  EXPECT_FAILS(aclrtUnmapMem(base + granule), kInvalid, "no mapping starts at");
  EXPECT_FAILS(aclrtFree(base), kInvalid, "freed by aclrtReleaseMemAddress");
  EXPECT_OK(aclrtUnmapMem(base));
  EXPECT_OK(aclrtFreePhysical(handle));
  EXPECT_FAILS(aclrtFreePhysical(handle), ACL_ERROR_RT_INVALID_HANDLE, "already been freed");
  EXPECT_OK(aclrtReleaseMemAddress(base));
}

}  // namespace
}  // namespace test
