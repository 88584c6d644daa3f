// What a whole process must survive, and what it prints: faults, limits, and handlers of its own.
#include <gtest/gtest.h>

#include <csignal>
#include <optional>

#include "support/shell.h"

namespace test {
namespace {

constexpr const char* kLibrary = R"(#include <cstdint>
extern "C" void Spin(uint8_t* x) {
  for (volatile uint8_t count = 0; count < 300; count = count + 1) x[0] = count;
}
)";

constexpr const char* kProgram = R"(#include <csignal>
#include <cstring>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>
#include "acl/acl.h"
#include "tikicpulib.h"
extern "C" void Spin(uint8_t* x);
__global__ void Store(GM_ADDR x, long count) { for (long at = 0; at < count; ++at) ((volatile uint8_t*)x)[at] = 255; }
__global__ void StoreAt(long address) { *(volatile int*)address = 1; }
__global__ void Abort() { abort(); }
__global__ void Print(long text) { printf("text: %s.\n", (const char*)text); }
__global__ void Clear(GM_ADDR x, size_t size) { while (true) { memset(x, 0, size); asm volatile("" ::: "memory"); } }
uint8_t* Device(size_t size) {
  void* memory = nullptr;
  if (aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST) != 0) exit((puts(aclGetRecentErrMsg()), 3));
  return (uint8_t*)memory;
}
void Sync() { printf("status %d\n", aclrtSynchronizeStream(nullptr)); }
int main(int, char** arguments) {
  const std::string what = arguments[1];
  setvbuf(stdout, nullptr, _IOLBF, 0);
  aclrtSetDevice(0);
  if (what == "library") Spin<<<1, nullptr, nullptr>>>(Device(64)), Sync();
  if (what == "memset") Clear<<<1, nullptr, nullptr>>>(Device(1 << 20), 1 << 20), Sync();
  if (what == "printf") Print<<<1, nullptr, nullptr>>>(1234), Sync(), std::thread([] { puts("done"); }).join();
  if (what == "twice") for (int round = 0; round < 2; ++round) { StoreAt<<<1, nullptr, nullptr>>>(8); Sync(); }
  if (what == "overrun") {
    std::vector<std::string> heap;
    std::vector<uint8_t*> blocks;
    for (int each = 0; each < 4; ++each) blocks.push_back(Device(1024)), heap.emplace_back(1000, 'a');
    Store<<<1, nullptr, nullptr>>>(blocks[0], atol(arguments[2]));
    Sync();
    for (uint8_t* block : blocks) aclrtFree(block);
    for (int each = 0; each < 1000; ++each) aclrtFree(Device(1024));
    puts(heap == std::vector<std::string>(4, std::string(1000, 'a')) ? "intact" : "damaged");
  }
  if (what == "handler") {
    Store<<<1, nullptr, nullptr>>>(Device(64), 1), Sync();
    static struct sigaction before, mine;
    mine.sa_sigaction = [](int signal, siginfo_t* info, void* context) { puts("mine"); before.sa_sigaction(signal, info, context); };
    mine.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &mine, &before);
    StoreAt<<<1, nullptr, nullptr>>>(8), Sync();
    StoreAt(8);
  }
  if (what == "abort") {
    Store<<<1, nullptr, nullptr>>>(Device(64), 1), Sync();
    signal(SIGABRT, [](int) { _exit(4); });
    usleep(200);
    Abort<<<1, nullptr, nullptr>>>(), Sync();
    abort();
  }
  if (what == "reuse") for (int round = 0; round < 4; ++round) printf("%d", aclrtFree(Device(500 << 20)));
  if (what == "huge") AscendC::GmAlloc(size_t{1} << 50), puts("went on");
}
)";

class Survival : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    folder_.emplace();
    folder_->Write("spin.cpp", kLibrary);
    folder_->Write("main.cpp", kProgram);
    const Outcome built = Run(
        "foothill cc -w -shared -fPIC spin.cpp -o libspin.so && foothill cc -w main.cpp ./libspin.so -o app");
    ASSERT_EQ(built.status, 0) << built;
  }
  static void TearDownTestSuite() { folder_.reset(); }

  static Outcome Run(const std::string& commands) {
    return folder_->Run("ulimit -c 0; export PATH=" + Quoted(TOOLKIT_ROOT "/bin") + ":\"$PATH\"; " +
                        commands);
  }

  static inline std::optional<ScratchFolder> folder_;
};

TEST_F(Survival, TheTimeoutEndsALoopInAnotherLibraryOrInTheCLibrary) {
  for (const std::string what : {"library", "memset"}) {
    const Outcome outcome = Run("FOOTHILL_KERNEL_TIMEOUT=1 timeout 60 ./app " + what);
    EXPECT_TRUE(outcome.Says("still running after 1 s") && outcome.Says("status 507035")) << outcome;
  }
}

TEST_F(Survival, AFaultInsidePrintfLeavesTheOutputUsable) {
  const Outcome outcome = Run("timeout 60 ./app printf");
  EXPECT_TRUE(outcome.status == 0 && outcome.output.ends_with("status 507035\ndone\n")) << outcome;
}

TEST_F(Survival, AFaultIsPrintedOnceToStandardError) {
  EXPECT_EQ(Run("./app twice 2>log").output, "status 507035\nstatus 507035\n");
  const Outcome log = Run("wc -l <log; cat log");
  EXPECT_TRUE(log.output.starts_with("1\nfoothill: StoreAt failed: block 0 of 1") && log.Says("main.cpp:11"))
      << log;
  EXPECT_FALSE(Run("foothill check -- ./app twice").Says("foothill: StoreAt failed"));
}

TEST_F(Survival, ARawOverrunNeverReachesTheCHeap) {
  EXPECT_TRUE(Run("./app overrun 8000").output.ends_with("intact\n"));
  EXPECT_TRUE(Run("./app overrun 4000000000").output.ends_with("status 507035\nintact\n"));
  const Outcome checked = Run("foothill check -- ./app overrun 8000");
  EXPECT_TRUE(checked.status == 1 && checked.Says("main.cpp:10: error:") && checked.Says("[out-of-bounds]") &&
              checked.Says("intact"))
      << checked;
}

TEST_F(Survival, ALaterHandlerGetsOnlyTheFaultsOfTheHost) {
  const Outcome outcome = Run("timeout 60 ./app handler 2>/dev/null; echo $?");
  EXPECT_TRUE(outcome.output.starts_with("status 0\nstatus 507035\nmine\n") &&
              outcome.output.ends_with(std::to_string(128 + SIGSEGV) + "\n") && !outcome.Says("mine\nmine"))
      << outcome;
  EXPECT_EQ(Run("timeout 60 ./app abort 2>/dev/null; echo $?").output, "status 0\nstatus 507035\n4\n");
}

TEST_F(Survival, FreedMemoryIsReclaimedUnderALimitOfAddressSpace) {
  EXPECT_EQ(Run("ulimit -v 900000; ./app reuse").output, "0000");
}

TEST_F(Survival, GmAllocEndsTheProgramWithItsCause) {
  const Outcome outcome = Run("./app huge");
  EXPECT_TRUE(outcome.status == 1 && outcome.Says("GmAlloc: ") && outcome.Says("out of memory")) << outcome;
}

}  // namespace
}  // namespace test
