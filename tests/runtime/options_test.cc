// What clients ask for and set at start-up. Runs with FOOTHILL_DEVICES=2.
#include <dlfcn.h>

#include <thread>

#include "support/shell.h"
#include "support/streams.h"

namespace test {
namespace {

TEST(Init, GivesNewThreadsTheDefaultDevice) {
  const ScratchFolder folder;
  const auto device_of_new_thread = [&](const std::string& value) {
    Must(aclFinalize());
    Must(aclInit(folder.Write("acl.json", R"({"defaultDevice": )" + value + "}").c_str()));
    int32_t device = -1;
    std::thread([&] { aclrtGetDevice(&device); }).join();
    return device;
  };
  EXPECT_EQ(device_of_new_thread(R"({"default_device": "1"})"), 1);
  EXPECT_EQ(device_of_new_thread(R"({"default_device": 0})"), 0);
  for (const char* ignored : {R"({"default_device": "2"})", R"({"default_device": "1x"})", "[1]", "1", "{}"})
    EXPECT_EQ(device_of_new_thread(ignored), -1) << ignored;
}

TEST(Version, IsThatOfAToolkitAndAnOlderDriver) {
  aclCANNPackageVersion version{};
  ASSERT_OK(aclsysGetCANNVersion(ACL_PKG_NAME_RUNTIME, &version));
  EXPECT_STREQ(version.version, "9.2.0");
  EXPECT_STREQ(version.minorVersion, "2");
  std::string name = "driver";
  ASSERT_OK(aclsysGetVersionStr(name.data(), version.version));
  EXPECT_STREQ(version.version, "24.1.0");
  EXPECT_FAILS(aclsysGetCANNVersion(static_cast<aclCANNPackageName>(8), &version), ACL_ERROR_INVALID_PARAM,
               "name is 8");
}

TEST(Device, TellsItsCores) {
  int64_t count = 0;
  ASSERT_OK(aclGetDeviceCapability(1, ACL_DEVICE_INFO_VECTOR_CORE_NUM, &count));
  EXPECT_EQ(count, 40);
  EXPECT_FAILS(aclGetDeviceCapability(2, ACL_DEVICE_INFO_L2_SIZE, &count), ACL_ERROR_RT_INVALID_DEVICEID,
               "no device 2");
  EXPECT_FAILS(aclGetDeviceCapability(0, static_cast<aclDeviceInfo>(3), &count), ACL_ERROR_INVALID_PARAM,
               "deviceInfo is 3");
}

TEST(Options, AreCheckedAndKept) {
  int64_t level = -1;
  ASSERT_OK(aclrtSetSysParamOpt(ACL_OPT_DETERMINISTIC, 3));
  ASSERT_OK(aclrtGetSysParamOpt(ACL_OPT_DETERMINISTIC, &level));
  EXPECT_EQ(level, 3);
  EXPECT_OK(aclrtCtxSetSysParamOpt(ACL_OPT_STRONG_CONSISTENCY, 1));
  EXPECT_FAILS(aclrtCtxSetSysParamOpt(ACL_OPT_DETERMINISTIC, 4), ACL_ERROR_INVALID_PARAM, "value is 4");
  EXPECT_FAILS(aclrtGetSysParamOpt(static_cast<aclSysParamOpt>(3), &level), ACL_ERROR_INVALID_PARAM,
               "opt is 3");
  EXPECT_FAILS(aclrtSetStreamAttribute(nullptr, ACL_STREAM_ATTR_CACHE_OP_INFO, nullptr),
               ACL_ERROR_INVALID_PARAM, "value is null");
  EXPECT_OK(aclrtSetStreamOverflowSwitch(nullptr, 1));
  EXPECT_FAILS(aclrtSetStreamOverflowSwitch(nullptr, 2), ACL_ERROR_INVALID_PARAM, "flag is 2");
}

TEST(Options, OfEvents) {
  aclrtEvent event = nullptr;
  EXPECT_FAILS(aclrtCreateEventWithFlag(&event, ACL_EVENT_IPC), ACL_ERROR_FEATURE_UNSUPPORTED,
               "no ACL_EVENT_IPC");
  EXPECT_FAILS(aclrtCreateEventExWithFlag(&event, 4), ACL_ERROR_INVALID_PARAM, "flag is 4");
  ASSERT_OK(aclrtCreateEventExWithFlag(&event, ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE));
  EXPECT_OK(aclrtDestroyEvent(event));
}

TEST(StreamQuery, TellsWhetherWorkIsLeft) {
  const Stream stream;
  aclrtStreamStatus status = ACL_STREAM_STATUS_COMPLETE;
  Gate gate(stream);
  ASSERT_OK(aclrtStreamQuery(stream, &status));
  EXPECT_EQ(status, ACL_STREAM_STATUS_NOT_READY);
  gate.Open();
  ASSERT_OK(aclrtSynchronizeStreamWithTimeout(stream, -1));
  ASSERT_OK(aclrtStreamQuery(stream, &status));
  EXPECT_EQ(status, ACL_STREAM_STATUS_COMPLETE);
}

TEST(Refusals, SayWhatIsMissing) {
  void* library = dlopen(TOOLKIT_ROOT "/lib64/libge_runner.so", RTLD_NOW);
  ASSERT_NE(library, nullptr);
  const auto refused = reinterpret_cast<aclError (*)()>(dlsym(library, "rtKernelLaunch"));
  ASSERT_NE(refused, nullptr);
  EXPECT_FAILS(refused(), ACL_ERROR_API_NOT_SUPPORT,
               "rtKernelLaunch: Foothill does not provide kernels that");
}

}  // namespace
}  // namespace test
