// Correct programs that a checker might mistake, and programs that end badly or run for long.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "aclnnop/aclnn_exp.h"
#include "kernel.h"

struct Pointers {
  uint8_t* y;
};

__global__ __aicore__ void StoreThroughRawPointers(Pointers hidden) {
  TPipe pipe;
  const LocalTensor<float> tile = Tile(pipe);
  auto* local = reinterpret_cast<__ubuf__ float*>(tile.GetPhyAddr());
  local[0] = 2;
  for (int index = 0; index < 1000; ++index)
    hidden.y[index] = static_cast<uint8_t>(index + static_cast<int>(tile.GetValue(0)));
}

CASE(CorrectRawPointers, "") {
  uint8_t* y = Fresh(1000);
  LAUNCH(StoreThroughRawPointers, 1)(Pointers{y});
  aclrtSynchronizeStream(nullptr);
  aclrtMemcpy(Host(), 1000, y, 1000, kToHost);
  if (Host()[999] != 1001 % 256) std::exit(4);
}

CASE(CorrectCallback, "") {
  static std::atomic<bool> is_done = false;
  aclrtStream stream = NewStream();
  uint8_t* result = Pinned(256);
  std::thread reporter([] {
    while (!is_done) aclrtProcessReport(10);
  });
  aclrtSubscribeReport(reporter.native_handle(), stream);
  uint8_t* x = Zeros(256);
  aclrtMemcpyAsync(result, 256, x, 256, kToHost, stream);
  aclrtLaunchCallback([](void* data) { is_done = *static_cast<uint8_t*>(data) == 0; }, result,
                      ACL_CALLBACK_BLOCK, stream);
  RUN(InplaceExp, stream, Tensor(x, 64));
  aclrtSynchronizeStream(stream);
  reporter.join();
}

CASE(CorrectThreads, "") {
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int index = 0; index < 4; ++index) {
    threads.emplace_back([] {
      aclrtSetDevice(0);
      aclrtStream stream = NewStream();
      for (int step = 0; step < 50; ++step) {
        uint8_t* x = Zeros(8192);
        uint8_t* result = Pinned(8192);
        aclTensor* tensor = NewTensor(x, 2048);
        RUN(InplaceExp, stream, tensor);
        aclrtMemcpyAsync(result, 8192, x, 8192, kToHost, stream);
        aclrtSynchronizeStream(stream);
        if (result[3] != 0x3F) std::exit(4);
        aclDestroyTensor(tensor);
        aclrtFreeHost(result);
        aclrtFree(x);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

namespace {

void MakeMistakes(int count) {
  uint8_t* x = Zeros(256);
  for (int step = 0; step < count; ++step) aclrtMemcpy(Host(), 256, x, 256, kToDevice);
}

}  // namespace

CASE(Repeats, "") { MakeMistakes(1000); }

CASE(Fails, "") {
  MakeMistakes(1);
  NewTensor(nullptr, 1);
  std::exit(7);
}

CASE(Crashes, "") {
  MakeMistakes(1);
  *reinterpret_cast<volatile int*>(Host()[0] + 8) = 1;
}

CASE(IsKilled, "") {
  MakeMistakes(1);
  std::raise(SIGKILL);
}

CASE(Hangs, "") {
  MakeMistakes(1);
  kill(getppid(), SIGTERM);
  sleep(60);
}

CASE(Forks, "") {
  aclTensor* x = Tensor(Zeros(256), 64);
  for (int child = 0; child < 3; ++child) {
    if (fork() == 0) {
      RUN(InplaceExp, nullptr, x);
      MakeMistakes(1);
      std::exit(0);
    }
    wait(nullptr);
  }
}

// Prints by how many KiB the last nine tenths of the run made the process grow.
CASE(RunsForLong, "") {
  const auto peak = [] {
    rusage usage = {};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  constexpr int kSteps = 200000;
  uint8_t* memory = Zeros(4 * kSteps);
  aclrtStream stream = NewStream();
  long early = 0;
  for (int step = 0; step < kSteps; ++step) {
    aclTensor* tensor = NewTensor(memory + 4 * step, 1);
    RUN(InplaceExp, stream, tensor);
    aclDestroyTensor(tensor);
    if (step % 10 == 0) {
      aclrtEvent event = NewEvent();
      aclrtRecordEvent(event, stream);
      aclrtDestroyEvent(event);
      aclrtFree(Fresh(64));
    }
    if (step == kSteps / 10) early = peak();
  }
  std::printf("%ld\n", peak() - early);
}
