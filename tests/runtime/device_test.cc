// Runs with FOOTHILL_DEVICES=2.
#include <thread>

#include "support/shell.h"
#include "support/streams.h"

namespace test {
namespace {

int32_t CurrentDevice() {
  int32_t device = -1;
  Must(aclrtGetDevice(&device));
  return device;
}

TEST(Init, MayBeRepeatedAndUndone) {
  EXPECT_FAILS(aclInit(nullptr), ACL_ERROR_REPEAT_INITIALIZE, "already been called");
  EXPECT_OK(aclFinalize());
  EXPECT_FAILS(aclFinalize(), ACL_ERROR_REPEAT_FINALIZE, "already been called");
  EXPECT_OK(aclInit(""));
}

TEST(Init, ReadsConfigFilesAsPeopleSaveThem) {
  const ScratchFolder folder;
  for (const std::string contents : {"{}", "", "\xEF\xBB\xBF{\r\n  // 配置\r\n  \"dump\": {}\r\n}\r\n"}) {
    ASSERT_OK(aclFinalize());
    EXPECT_OK(aclInit(folder.Write("acl.json", contents).c_str()));
  }
  EXPECT_FAILS(aclInit((folder.path() / "missing.json").c_str()), ACL_ERROR_INVALID_FILE, "No such file");
  EXPECT_FAILS(aclInit(folder.path().c_str()), ACL_ERROR_INVALID_FILE, "directory");
  EXPECT_FAILS(aclInit(folder.Write("a", std::string(2 << 20, ' ')).c_str()), ACL_ERROR_INVALID_FILE,
               "larger than 1 MiB");
  EXPECT_FAILS(aclInit(folder.Write("a", "{\n\"dump\" 1}").c_str()), ACL_ERROR_PARSE_FILE, "line 2");
  EXPECT_FAILS(aclInit(folder.Write("a", std::string(100000, '[')).c_str()), ACL_ERROR_PARSE_FILE,
               "nested more than 64 deep");
  EXPECT_FAILS(aclInit(folder.Write("a", "\xFF\xFE{").c_str()), ACL_ERROR_PARSE_FILE, "UTF-16");
}

TEST(ErrorText, BelongsToTheThreadAndIsClearedByReading) {
  ASSERT_NE(aclrtFree(nullptr), ACL_SUCCESS);
  std::thread([] { EXPECT_STREQ(aclGetRecentErrMsg(), ""); }).join();
  const char* text = aclGetRecentErrMsg();
  ASSERT_NE(aclrtSetDevice(-1), ACL_SUCCESS);
  EXPECT_STREQ(text, "aclrtFree: devPtr is null (error 100000)");
  EXPECT_STRNE(aclGetRecentErrMsg(), "");
  EXPECT_STREQ(aclGetRecentErrMsg(), "");
}

TEST(Device, AnswersQueries) {
  uint32_t count = 0;
  ASSERT_OK(aclrtGetDeviceCount(&count));
  EXPECT_EQ(count, 2U);
  aclrtRunMode mode = ACL_DEVICE;
  ASSERT_OK(aclrtGetRunMode(&mode));
  EXPECT_EQ(mode, ACL_HOST);
  int32_t version[3] = {-1, -1, -1};
  ASSERT_OK(aclrtGetVersion(version, version + 1, version + 2));
  EXPECT_EQ(std::tuple(version[0], version[1], version[2]),
            std::tuple(ACL_MAJOR_VERSION, ACL_MINOR_VERSION, ACL_PATCH_VERSION));
  EXPECT_EQ(aclDataTypeSize(ACL_BF16), 2U);
  EXPECT_EQ(aclDataTypeSize(ACL_COMPLEX128), 16U);
  EXPECT_EQ(aclDataTypeSize(ACL_DT_UNDEFINED), 0U);
  static_assert(sizeof(aclDataType) == 4 && aclDataType::ACL_FLOAT == 0);
  EXPECT_FAILS(aclrtGetDeviceCount(nullptr), ACL_ERROR_INVALID_PARAM, "count is null");
  EXPECT_FAILS(aclrtSetDevice(2), ACL_ERROR_RT_INVALID_DEVICEID, "there is no device 2");
}

TEST(Device, EachThreadSetsItsOwn) {
  std::thread([] {
    void* memory = nullptr;
    EXPECT_FAILS(aclrtMalloc(&memory, 8, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_CONTEXT_NULL,
                 "must call aclrtSetDevice");
    EXPECT_FAILS(aclrtSynchronizeStream(nullptr), ACL_ERROR_RT_CONTEXT_NULL, "no current device");
    ASSERT_OK(aclrtSetDevice(1));
    EXPECT_EQ(CurrentDevice(), 1);
  }).join();
  EXPECT_EQ(CurrentDevice(), 0);
}

TEST(Device, PeersReachEachOther) {
  int32_t can = 0;
  ASSERT_OK(aclrtDeviceCanAccessPeer(&can, 0, 1));
  EXPECT_EQ(can, 1);
  for (const int32_t peer : {1, 1, 0}) EXPECT_OK(aclrtDeviceEnablePeerAccess(peer, 0));
  EXPECT_FAILS(aclrtDeviceEnablePeerAccess(5, 0), ACL_ERROR_RT_INVALID_DEVICEID, "no device 5");
  ASSERT_OK(aclrtSetDevice(1));
  const Allocation far(4, 'p');
  ASSERT_OK(aclrtSetDevice(0));
  const Allocation near(4);
  ASSERT_OK(aclrtMemcpy(near.data(), 4, far.data(), 4, ACL_MEMCPY_DEVICE_TO_DEVICE));
  EXPECT_EQ(near.Read(), "pppp");
}

TEST(Device, WorkGoesOnAfterAReset) {
  const Stream stream;
  const Allocation memory(4);
  for (int round = 0; round < 100; ++round) ASSERT_OK(aclrtResetDevice(0));
  ASSERT_OK(aclrtMemsetAsync(memory.data(), 4, 'r', 4, stream));
  ASSERT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(memory.Read(), "rrrr");
  EXPECT_EQ(CurrentDevice(), 0);
}

TEST(Device, IsActiveUntilItsLastReset) {
  const auto is_active = [] {
    int32_t active = -1;
    Must(aclrtGetPrimaryCtxState(1, nullptr, &active));
    return active;
  };
  for (int round = 0; round < 100; ++round) ASSERT_OK(aclrtResetDevice(1));
  EXPECT_EQ(is_active(), 0);
  for (int round = 0; round < 2; ++round) std::thread([] { Must(aclrtSetDevice(1)); }).join();
  for (const int32_t wanted : {1, 0}) {
    ASSERT_OK(aclrtResetDevice(1));
    EXPECT_EQ(is_active(), wanted);
  }
  int32_t active = 0;
  EXPECT_FAILS(aclrtGetPrimaryCtxState(2, nullptr, &active), ACL_ERROR_RT_INVALID_DEVICEID, "no device 2");
  EXPECT_FAILS(aclrtGetPrimaryCtxState(0, nullptr, nullptr), ACL_ERROR_INVALID_PARAM, "active is null");
}

TEST(Context, DecidesTheCurrentDevice) {
  aclrtContext original = nullptr;
  aclrtContext created = nullptr;
  ASSERT_OK(aclrtGetCurrentContext(&original));
  ASSERT_OK(aclrtCreateContext(&created, 1));
  EXPECT_EQ(CurrentDevice(), 1);
  std::thread([&] {
    ASSERT_OK(aclrtSetCurrentContext(created));
    EXPECT_EQ(CurrentDevice(), 1);
  }).join();
  ASSERT_OK(aclrtDestroyContext(created));
  EXPECT_FAILS(aclrtSynchronizeDevice(), ACL_ERROR_RT_CONTEXT_NULL, "was destroyed");
  EXPECT_FAILS(aclrtSetCurrentContext(created), ACL_ERROR_RT_INVALID_HANDLE, "was destroyed");
  EXPECT_FAILS(aclrtDestroyContext(original), ACL_ERROR_INVALID_PARAM, "default one");
  ASSERT_OK(aclrtSetCurrentContext(original));
  EXPECT_EQ(CurrentDevice(), 0);
}

}  // namespace
}  // namespace test
