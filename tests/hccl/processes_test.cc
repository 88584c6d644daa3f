// What needs real processes: deaths, other users, other namespaces, and measures of memory.
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <set>

#include "ranks.h"

namespace test {
namespace {

namespace fs = std::filesystem;

constexpr int kKilled = 128 + SIGKILL;
constexpr int kCannotTry = 77;

std::set<fs::path> FilesIn(const char* folder) { return {fs::directory_iterator(folder), {}}; }

// Ends the process unless the system lets it have these namespaces of its own.
void Unshare(int kinds) {
  const std::string user = "0 " + std::to_string(geteuid()) + " 1";
  const std::string group = "0 " + std::to_string(getegid()) + " 1";
  if (unshare(kinds) == 0) return;
  if (unshare(kinds | CLONE_NEWUSER) != 0) _exit(kCannotTry);
  std::ofstream("/proc/self/setgroups") << "deny";
  std::ofstream("/proc/self/uid_map") << user;
  std::ofstream("/proc/self/gid_map") << group;
}

// In a chroot whose root is no mount point, later mounts could not be kept from the whole system.
void UnshareMounts() {
  Unshare(CLONE_NEWNS);
  if (mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0) _exit(kCannotTry);
}

void ExpectInChild(const std::function<void()>& body) {
  const int status = OnProcesses(1, [&](uint32_t) { body(); })[0];
  if (status == kCannotTry) GTEST_SKIP() << "this user may not make namespaces, or change to another";
  EXPECT_EQ(status, 0);
}

TEST(Death, InTheMiddleOfACollectiveIsToldToAll) {
  const std::set<fs::path> before = FilesIn("/dev/shm");
  for (const uint32_t victim : {0, 2}) {
    const auto body = [&](Rank& self) {
      constexpr uint64_t kCount = 8 << 20;
      const Array values(Ints(kCount, 1));
      // It dies once part of its result has arrived.
      const std::jthread killer([&] {
        const volatile int32_t* const middle = values.data() + kCount / 4;
        while (self.rank == victim && *middle == 1) {
        }
        if (self.rank == victim) kill(getpid(), SIGKILL);
      });
      aclError status = ACL_SUCCESS;
      while (status == ACL_SUCCESS)
        status = self.Finish(
            HcclAllReduce(values.data(), values.data(), kCount, kInt32, kSum, self.comm, self.stream));
      EXPECT_TRUE(FailedWith(
          status, kFailedCollective,
          {"rank " + std::to_string(victim) + " (process ", "has died", "HcclAllReduce(count 8388608"}));
      EXPECT_EQ(self.AsyncError(), HCCL_E_REMOTE);
    };
    Ints expected(3, 0);
    expected[victim] = kKilled;
    EXPECT_EQ(OnProcesses(3, AsRankOf(3, body)), expected);
  }
  EXPECT_EQ(FilesIn("/dev/shm"), before);
}

// As the workers of a data loader do.
TEST(Death, IsSeenThoughAChildLivesOn) {
  int lifeline[2];
  ASSERT_EQ(pipe(lifeline), 0);
  const auto body = [&](Rank& self) {
    close(lifeline[1]);
    if (self.rank == 1 && fork() == 0) _exit(static_cast<int>(read(lifeline[0], lifeline, 1)));
    if (self.rank == 1) kill(getpid(), SIGKILL);
    const Array values(Ints(4, 1));
    EXPECT_FAILS(self.Finish(HcclSend(values.data(), 4, kInt32, 1, self.comm, self.stream)),
                 kFailedCollective, "has died");
  };
  EXPECT_EQ(OnProcesses(2, AsRankOf(2, body)), (Ints{0, kKilled}));
  for (const int end : lifeline) close(end);
}

TEST(Death, ReachesAnIdleRankButAnExitDoesNot) {
  const auto body = [](Rank& self) {
    if (self.rank == 1) std::exit(0);
    if (self.rank == 2) kill(getpid(), SIGKILL);
    while (self.AsyncError() == HCCL_SUCCESS) usleep(10'000);
    EXPECT_TRUE(FailedWith(self.AsyncError(), HCCL_E_REMOTE, {"rank 2 (process ", "has died"}));
  };
  EXPECT_EQ(OnProcesses(3, AsRankOf(3, body)), (Ints{0, 0, kKilled}));
}

TEST(Death, WhileTheRanksMeetIsToldToTheOthers) {
  const HcclRootInfo root_info = NewRootInfo();
  const auto join = [&](uint32_t rank) {
    if (rank == 1) alarm(1);  // rank 2 never comes, so it dies waiting
    HcclComm comm = nullptr;
    EXPECT_TRUE(FailedWith(HcclCommInitRootInfo(3, &root_info, rank, &comm), HCCL_E_REMOTE,
                           {"rank 1 (process ", "has died before all ranks had joined"}));
  };
  EXPECT_EQ(OnProcesses(2, join), (Ints{0, 128 + SIGALRM}));
}

TEST(Death, OfTheProcessThatMadeTheRootInfoLeavesItStale) {
  int channel[2];
  ASSERT_EQ(pipe(channel), 0);
  HcclRootInfo root_info;
  ExpectInChild([&] {
    root_info = NewRootInfo();
    EXPECT_EQ(write(channel[1], &root_info, sizeof(root_info)), ssize_t{sizeof(root_info)});
  });
  ASSERT_EQ(read(channel[0], &root_info, sizeof(root_info)), ssize_t{sizeof(root_info)});
  HcclComm comm = nullptr;
  EXPECT_FAILS(HcclCommInitRootInfo(2, &root_info, 1, &comm), HCCL_E_PARA, "stale or from another job");
  for (const int end : channel) close(end);
}

TEST(Footprint, DoesNotGrowWithTheMessage) {
  RunRanks(2, [](Rank& self) {
    constexpr uint64_t kCount = 32 << 20;
    const Allocation values(4 * kCount);
    const auto peak_after = [&](uint64_t count) {
      Must(HcclAllReduce(values.data(), values.data(), count, kInt32, kSum, self.comm, self.stream));
      Must(HcclAlltoAll(values.data(), count / 2, kInt32, values.data(), count / 2, kInt32, self.comm,
                        self.stream));
      Must(self.Finish((self.rank == 0 ? HcclSend : HcclRecv)(values.data(), count, kInt32, 1 - self.rank,
                                                              self.comm, self.stream)));
      rusage usage = {};
      getrusage(RUSAGE_SELF, &usage);
      return usage.ru_maxrss;  // in KiB
    };
    const int64_t before = peak_after(kCount / 16);
    EXPECT_LT(peak_after(kCount) - before, UsesNetwork() ? 16384 : 1024);
  });
}

TEST(Footprint, GoesWithTheCommunicator) {
  ExpectInChild([] {
    const auto count = [] { return FilesIn("/proc/self/fd").size() + FilesIn("/proc/self/task").size(); };
    const size_t before = count();
    for (int round = 0; round < 3; ++round) {
      OnThreads(3, AsRankOf(3, [](Rank& self) {
                  const Array values(Ints(4, 1));
                  Must(self.Finish(
                      HcclAllReduce(values.data(), values.data(), 4, kInt32, kSum, self.comm, self.stream)));
                }));
    }
    for (int tries = 0; tries < 1000 && count() > before; ++tries) usleep(10'000);
    EXPECT_EQ(count(), before);
  });
}

TEST(OneMachine, NeedsNoNetwork) {
  ExpectInChild([] {
    Unshare(CLONE_NEWNET);  // in which not even loopback is up
    RunRanks(2, [](Rank& self) { EXPECT_OK(self.Finish(HcclBarrier(self.comm, self.stream))); });
  });
}

TEST(OneMachine, SaysWhatAJobAcrossMachinesNeeds) {
  const HcclRootInfo root_info = NewRootInfo();
  ExpectInChild([&] {
    Unshare(CLONE_NEWNET);
    HcclComm comm = nullptr;
    EXPECT_TRUE(FailedWith(HcclCommInitRootInfo(2, &root_info, 1, &comm), HCCL_E_NOT_SUPPORT,
                           {"on another machine", "set HCCL_IF_IP or HCCL_SOCKET_IFNAME on every machine"}));
  });
}

TEST(OneMachine, WorksWithoutTheModuleAndSaysWhenItIsNeeded) {
  ExpectInChild([] {
    UnshareMounts();
    mount("/dev/null", TOOLKIT_ROOT "/lib64/libfoothill_gloo.so", nullptr, MS_BIND, nullptr);
    const Variable address("HCCL_IF_IP", "127.0.0.1");
    RunRanks(2, [](Rank& self) { EXPECT_OK(self.Finish(HcclBarrier(self.comm, self.stream))); });
    const HcclRootInfo root_info = NewRootInfo();
    ExpectInChild([&] {
      Unshare(CLONE_NEWNET);
      HcclComm comm = nullptr;
      EXPECT_FAILS(HcclCommInitRootInfo(2, &root_info, 1, &comm), HCCL_E_NOT_SUPPORT, "install Gloo");
    });
  });
}

TEST(OneMachine, TellsAllOfAFullFolder) {
  ExpectInChild([] {
    UnshareMounts();
    ASSERT_EQ(mount("none", "/dev/shm", "tmpfs", 0, "size=1200k"), 0);
    const HcclRootInfo root_info = NewRootInfo();
    OnThreads(3, [&](uint32_t rank) {
      HcclComm comm = nullptr;
      EXPECT_FAILS(HcclCommInitRootInfo(3, &root_info, rank, &comm), HCCL_E_MEMORY,
                   "/dev/shm: No space left");
    });
    // Two ranks fit, but not the ring for a send.
    RunRanks(2, [](Rank& self) {
      const Array values(Ints(4, 1));
      EXPECT_FAILS(self.Finish((self.rank == 0 ? HcclSend : HcclRecv)(values.data(), 4, kInt32, 1 - self.rank,
                                                                      self.comm, self.stream)),
                   kFailedCollective, "/dev/shm: No space left");
      EXPECT_EQ(self.AsyncError(), HCCL_E_MEMORY);
    });
  });
}

TEST(OneMachine, AdmitsNoOtherUser) {
  const HcclRootInfo root_info = NewRootInfo();
  ExpectInChild([&] {
    if (setuid(65534) != 0) _exit(kCannotTry);
    HcclComm comm = nullptr;
    EXPECT_FAILS(HcclCommInitRootInfo(1, &root_info, 0, &comm), HCCL_E_PARA, "another user's");
  });
  const Rank owner(0, 1, root_info);
}

TEST(Strangers, DoNotDisturbAMeeting) {
  ExpectInChild([] {
    const auto rank =
        AsRankOf(2, [](Rank& self) { EXPECT_OK(self.Finish(HcclBarrier(self.comm, self.stream))); });
    // This process's one listener is the meeting's.
    sockaddr_storage address = {};
    socklen_t size = 0;
    for (const fs::path& path : FilesIn("/proc/self/fd")) {
      int listens = 0;
      socklen_t option_size = sizeof(listens);
      const int number = std::stoi(path.filename());
      getsockopt(number, SOL_SOCKET, SO_ACCEPTCONN, &listens, &option_size);
      if (listens != 0) getsockname(number, reinterpret_cast<sockaddr*>(&address), &(size = sizeof(address)));
    }
    ASSERT_EQ(address.ss_family, UsesNetwork() ? AF_INET : AF_UNIX);
    for (const size_t length : {0, 10, 5000}) {
      const int stranger = socket(address.ss_family, SOCK_STREAM, 0);
      ASSERT_EQ(connect(stranger, reinterpret_cast<sockaddr*>(&address), size), 0);
      ASSERT_EQ(send(stranger, std::string(length, '\1').data(), length, 0), static_cast<ssize_t>(length));
    }
    OnThreads(2, rank);
  });
}

}  // namespace
}  // namespace test
