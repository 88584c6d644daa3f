// Making communicators.
#include <cstring>

#include "ranks.h"

namespace test {
namespace {

HcclResult Join(const HcclRootInfo& root_info, uint32_t rank, uint32_t size) {
  HcclComm comm = nullptr;
  const HcclResult result = HcclCommInitRootInfo(size, &root_info, rank, &comm);
  EXPECT_EQ(comm != nullptr, result == HCCL_SUCCESS);
  return comm != nullptr ? HcclCommDestroy(comm) : result;
}

TEST(Meeting, GivesRankSizeAndName) {
  const HcclRootInfo root_info = NewRootInfo();
  OnThreads(2, [&](uint32_t rank) {
    HcclCommConfig config;
    HcclComm comm = nullptr;
    std::memset(&config, 0, sizeof(config));
    EXPECT_FAILS(HcclCommInitRootInfoConfig(2, &root_info, rank, &config, &comm), HCCL_E_PARA,
                 "HcclCommConfigInit");
    HcclCommConfigInit(&config);
    std::strcpy(config.hcclCommName, "数据 \"parallel\"");
    config.hcclExecTimeOut = 1;
    ASSERT_OK(HcclCommInitRootInfoConfig(2, &root_info, rank, &config, &comm));
    uint32_t found[2] = {};
    char name[COMM_NAME_MAX_LENGTH];
    ASSERT_OK(HcclGetRankId(comm, &found[0]));
    ASSERT_OK(HcclGetRankSize(comm, &found[1]));
    ASSERT_OK(HcclGetCommName(comm, name));
    EXPECT_EQ(std::tuple(found[0], found[1], std::string(name)),
              std::tuple(rank, 2U, std::string(config.hcclCommName)));
    if (rank == 0) Must(HcclBarrier(comm, nullptr));
    for (HcclResult error = HCCL_SUCCESS; error != HCCL_E_TIMEOUT; usleep(10'000))
      Must(HcclGetCommAsyncError(comm, &error));
    EXPECT_EQ(aclrtSynchronizeStream(nullptr), rank == 0 ? kFailedCollective : ACL_SUCCESS);
    ASSERT_OK(HcclCommDestroy(comm));
    EXPECT_FAILS(HcclCommDestroy(comm), HCCL_E_PARA, "was destroyed");
  });
}

TEST(Meeting, IsNotSpoiledByARankThatLeavesAtOnce) {
  for (int round = 0; round < 25; ++round) {
    const HcclRootInfo root_info = NewRootInfo();
    OnThreads(4, [&](uint32_t rank) { EXPECT_OK(Join(root_info, rank, 4)); });
  }
}

TEST(Meeting, KeepsTheDeterministicSetting) {
  HcclConfigValue read = {};
  ASSERT_OK(HcclSetConfig(HCCL_DETERMINISTIC, {1}));
  EXPECT_FAILS(HcclSetConfig(HCCL_DETERMINISTIC, {7}), HCCL_E_PARA, "configValue is 7");
  ASSERT_OK(HcclGetConfig(HCCL_DETERMINISTIC, &read));
  EXPECT_EQ(read.value, 1);
  EXPECT_GT(HcclGetCommConfigCapability(), uint32_t{HCCL_COMM_CONFIG_COMM_NAME});
  EXPECT_STREQ(HcclGetErrorString(HCCL_E_PTR), "a pointer is null");
}

TEST(Meeting, RefusesDamageToAnyByte) {
  const HcclRootInfo root_info = NewRootInfo();
  for (size_t index = 0; index < sizeof(root_info); ++index) {
    HcclRootInfo damaged = root_info;
    damaged.internal[index] ^= static_cast<char>(1 << index % 8);
    ASSERT_TRUE(Failed(Join(damaged, 0, 1), HCCL_E_PARA, "rootInfo is damaged")) << index;
  }
  EXPECT_FAILS(Join({}, 0, 1), HCCL_E_PARA, "does not come from Foothill's HcclGetRootInfo");
  EXPECT_OK(Join(root_info, 0, 1));
}

TEST(Meeting, RefusesRootInfoOfAJobThatIsRunning) {
  const HcclRootInfo root_info = NewRootInfo();
  OnThreads(2, [&](uint32_t number) {
    const Rank self(number, 2, root_info);
    EXPECT_FAILS(Join(root_info, number, 2), HCCL_E_PARA, "stale or from another job");
    EXPECT_OK(self.Finish(HcclBarrier(self.comm, self.stream)));
  });
}

TEST(Meeting, RefusesRanksOutOfRange) {
  const HcclRootInfo root_info = NewRootInfo();
  EXPECT_FAILS(Join(root_info, 2, 2), HCCL_E_PARA, "rank is 2, but with nRanks 2");
  EXPECT_FAILS(Join(root_info, 0, 0), HCCL_E_PARA, "nRanks is 0");
  EXPECT_FAILS(Join(root_info, 0, 65), HCCL_E_PARA, "from 1 to 64 ranks");
  EXPECT_FAILS(HcclCommInitRootInfo(1, &root_info, 0, nullptr), HCCL_E_PTR, "comm is null");
  std::jthread([&] { EXPECT_FAILS(Join(root_info, 0, 1), HCCL_E_RUNTIME, "has no current device"); }).join();
  EXPECT_OK(Join(root_info, 0, 1));
  HcclComm comms[2];
  int32_t twice[] = {1, 1};
  int32_t missing[] = {0, 64};
  EXPECT_FAILS(HcclCommInitAll(2, twice, comms), HCCL_E_PARA, "device 1 twice");
  EXPECT_FAILS(HcclCommInitAll(2, missing, comms), HCCL_E_PARA, "there is no device 64");
}

TEST(Meeting, TellsAllOfARankThatIsUsedTwice) {
  const HcclRootInfo root_info = NewRootInfo();
  OnThreads(2, [&](uint32_t) { EXPECT_FAILS(Join(root_info, 1, 3), HCCL_E_PARA, "rank 1 is used twice"); });
  EXPECT_FAILS(Join(root_info, 0, 3), HCCL_E_PARA, "rank 1 is used twice");
}

TEST(Meeting, TellsAllOfDifferentSizes) {
  const HcclRootInfo root_info = NewRootInfo();
  OnThreads(2, [&](uint32_t rank) {
    EXPECT_TRUE(FailedWith(Join(root_info, rank, 2 + rank), HCCL_E_PARA,
                           {"nRanks is ", "2 on rank 0", "3 on rank 1"}));
  });
}

TEST(Meeting, NamesThoseWhoNeverCome) {
  const Variable timeout("HCCL_CONNECT_TIMEOUT", "1");
  EXPECT_FAILS(Join(NewRootInfo(), 1, 3), HCCL_E_TIMEOUT,
               "ranks 0, 2 of 3 did not join within the HCCL_CONNECT_TIMEOUT of 1 s");
}

TEST(Meeting, RefusesBadSettings) {
  const Variable no_address("HCCL_IF_IP", nullptr);
  for (const auto& [name, value, cause] :
       {std::tuple("HCCL_EXEC_TIMEOUT", "soon", "a number of seconds from 0"),
        {"HCCL_EXEC_TIMEOUT", "nan", "a number of seconds from 0"},
        {"HCCL_CONNECT_TIMEOUT", "0", "a number of seconds from 1"},
        {"HCCL_IF_IP", "my-host", "must be an IPv4 or IPv6 address"},
        {"HCCL_IF_IP", "0.0.0.0", "at which the other machines reach this one"},
        {"HCCL_SOCKET_IFNAME", "=l", "chooses none of the interfaces"}}) {
    const Variable variable(name, value);
    HcclRootInfo root_info;
    EXPECT_FAILS(HcclGetRootInfo(&root_info), HCCL_E_PARA, cause);
  }
}

TEST(Network, IsChosenByTheNameOfAnInterface) {
  const Variable no_address("HCCL_IF_IP", nullptr);
  const Variable interface("HCCL_SOCKET_IFNAME", "=nothing, lo");
  const HcclRootInfo root_info = NewRootInfo();
  const Variable none("HCCL_SOCKET_IFNAME", nullptr);
  EXPECT_TRUE(FailedWith(Join(root_info, 1, 2), HCCL_E_NOT_SUPPORT,
                         {"rank 1 (process ", "this rank names no address"}));
}

}  // namespace
}  // namespace test
