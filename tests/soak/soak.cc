// soak [SECONDS]: many threads use streams, devices, captures and kernels at once, while allocations fail at
// random and children are forked. It fails on a wrong result, a hang, a leak or growth.
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <filesystem>
#include <memory>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_add.h"
#include "foothill/templates/elementwise.h"
#include "foothill/templates/reduce.h"

namespace {

constexpr int kThreads = 6;
constexpr int kDevices = 2;
constexpr size_t kAllowedGrowth = size_t{8} << 20;

// While it is above 0, each allocation of this thread counts it down, and the last one fails.
thread_local int allocations_until_failure = 0;
std::atomic<int64_t> injected_failures = 0;

struct OutOfMemory {};

[[noreturn]] void Die(const std::string& why) {
  std::fprintf(stderr, "soak: %s\n", why.c_str());
  _exit(1);
}

// Only a failure that was injected is allowed.
void Check(aclError status) {
  if (status == ACL_SUCCESS) return;
  allocations_until_failure = 0;
  const std::string text = aclGetRecentErrMsg();
  if (status != ACL_ERROR_BAD_ALLOC && text.find("out of memory") == std::string::npos &&
      text.find("bad_alloc") == std::string::npos)
    Die(text);
  throw OutOfMemory();
}

// Clean-up gets failures only in a first try at freeing.
template <class Handle>
auto Owned(Handle handle, aclError (*destroy)(Handle)) {
  if (handle == nullptr) Check(ACL_ERROR_BAD_ALLOC);
  const auto end = [destroy](Handle each) {
    if constexpr (std::is_same_v<Handle, void*>) {
      if (destroy == aclrtFree && aclrtFree(each) == ACL_SUCCESS) return;
    }
    const int count = std::exchange(allocations_until_failure, 0);
    destroy(each);
    allocations_until_failure = count;
  };
  return std::unique_ptr<std::remove_pointer_t<Handle>, decltype(end)>(handle, end);
}

template <class Create>
auto Made(Create create, aclError (*destroy)(void*)) {
  void* handle = nullptr;
  Check(create(&handle));
  return Owned(handle, destroy);
}

auto NewStream() { return Made(aclrtCreateStream, aclrtDestroyStream); }

class Floats {
 public:
  Floats(int64_t count, float value)
      : count_(count),
        memory_(Made([&](void** to) { return aclrtMalloc(to, 4 * count, ACL_MEM_MALLOC_HUGE_FIRST); },
                     aclrtFree)) {
    const std::vector<float> values(count, value);
    Check(aclrtMemcpy(data(), 4 * count, values.data(), 4 * count, ACL_MEMCPY_HOST_TO_DEVICE));
  }

  uint8_t* data() const { return static_cast<uint8_t*>(memory_.get()); }

  void Add(const Floats& other, aclrtStream stream) const {
    float one = 1;
    const auto alpha = Owned<const aclScalar*>(aclCreateScalar(&one, ACL_FLOAT), aclDestroyScalar);
    const auto self = Describe();
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    Check(aclnnInplaceAddGetWorkspaceSize(const_cast<aclTensor*>(self.get()), other.Describe().get(),
                                          alpha.get(), &size, &executor));
    Check(aclnnInplaceAdd(nullptr, 0, executor, stream));
  }

  void Expect(float value, aclrtStream stream) const {
    std::vector<float> values(count_);
    Check(aclrtSynchronizeStream(stream));
    Check(aclrtMemcpy(values.data(), 4 * count_, data(), 4 * count_, ACL_MEMCPY_DEVICE_TO_HOST));
    for (const float each : values) {
      if (each != value) Die("a result is " + std::to_string(each) + ", not " + std::to_string(value));
    }
  }

 private:
  decltype(Owned<const aclTensor*>(nullptr, nullptr)) Describe() const {
    return Owned<const aclTensor*>(
        aclCreateTensor(&count_, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &count_, 1, data()),
        aclDestroyTensor);
  }

  int64_t count_;
  decltype(Owned<void*>(nullptr, nullptr)) memory_;
};

void HandBetweenStreams(int64_t count) {
  const Floats x(count, 1);
  const Floats y(count, 2);
  const std::array streams = {NewStream(), NewStream()};
  const auto event = Made(aclrtCreateEvent, aclrtDestroyEvent);
  for (int turn = 0; turn < 6; ++turn) {
    x.Add(y, streams[turn % 2].get());
    Check(aclrtRecordEvent(event.get(), streams[turn % 2].get()));
    Check(aclrtStreamWaitEvent(streams[1 - turn % 2].get(), event.get()));
  }
  Check(aclrtSynchronizeStream(streams[1].get()));
  x.Expect(13, streams[0].get());
}

void CaptureAndReplay(int64_t count) {
  const Floats x(count, 1);
  const auto stream = NewStream();
  Check(aclmdlRICaptureBegin(stream.get(), ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL));
  const auto end = [&] {
    return Made([&](void** graph) { return aclmdlRICaptureEnd(stream.get(), graph); }, aclmdlRIDestroy);
  };
  try {
    x.Add(x, stream.get());
  } catch (...) {
    end();
    throw;
  }
  const auto graph = end();
  for (int replay = 0; replay < 3; ++replay) Check(aclmdlRIExecuteAsync(graph.get(), stream.get()));
  x.Expect(8, stream.get());
}

// Each vector core hands a turn to its cube core and back.
__global__ __aicore__ void TakeTurns(GM_ADDR /*unused*/) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  if ASCEND_IS_AIC
    AscendC::CrossCoreWaitFlag(0);
  AscendC::CrossCoreSetFlag<2, PIPE_MTE3>(0);
  if ASCEND_IS_AIV
    AscendC::CrossCoreWaitFlag(0);
}

void RunKernels(int64_t count) {
  const Floats x(count, 1);
  const Floats largest(1, 0);
  const Floats workspace(64, 0);
  const auto stream = NewStream();
  const foothill::abi::Grid grid(5, nullptr, stream.get());
  Check(FOOTHILL_LAUNCHER("add", grid, foothill::BinaryKernel<float>)(x.data(), x.data(), x.data(), count,
                                                                      foothill::AddOp()));
  Check(FOOTHILL_LAUNCHER("turns", grid, TakeTurns)(x.data()));
  Check(FOOTHILL_LAUNCHER("max", grid, foothill::ReduceKernel<float>)(
      x.data(), largest.data(), workspace.data(), count, foothill::MaxOf()));
  largest.Expect(2, stream.get());
}

// The child ends with work in flight.
void Fork(int64_t count) {
  allocations_until_failure = 0;
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    HandBetweenStreams(count);
    RunKernels(count);
    const Floats x(1 << 22, 1);
    for (int step = 0; step < 20; ++step) x.Add(x, nullptr);
    std::exit(0);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
    Die("a child ended with status " + std::to_string(status));
}

// Returns how many rounds the threads made.
int64_t Work(double seconds, uint64_t seed) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  std::atomic<int64_t> rounds = 0;
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int index = 0; index < kThreads; ++index) {
    threads.emplace_back([&, index] {
      std::mt19937_64 random(seed * kThreads + index);
      for (; std::chrono::steady_clock::now() < deadline; ++rounds) {
        Check(aclrtSetDevice(static_cast<int32_t>(random() % kDevices)));
        const auto count = static_cast<int64_t>(1 + random() % (uint64_t{1} << random() % 22));
        const auto round = random() % 300 == 0
                               ? Fork
                               : std::array{HandBetweenStreams, CaptureAndReplay, RunKernels}[random() % 3];
        allocations_until_failure = random() % 2 == 0 ? static_cast<int>(random() % 80) : 0;
        try {
          round(count);
        } catch (const OutOfMemory&) {  // NOLINT(bugprone-empty-catch): the next round shows that all is well
        } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the same, in our own code
        }
        allocations_until_failure = 0;
      }
    });
  }
  threads.clear();
  return rounds;
}

struct Usage {
  static Usage Now() {
    Usage usage = {0, 0, 0};
    for (int device = 0; device < kDevices; ++device) {
      size_t available = 0;
      size_t total = 0;
      Check(aclrtSetDevice(device));
      Check(aclrtSynchronizeDevice());
      Check(aclrtGetMemInfo(ACL_HBM_MEM, &available, &total));
      usage.device_bytes += total - available;
    }
    // Freed blocks stay allocated for a while, so small ones must take the place of the last.
    for (int block = 0; block < 300; ++block) Floats(1, 0);
    usage.heap_bytes = mallinfo2().uordblks + mallinfo2().hblkhd;
    usage.files = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
    return usage;
  }

  size_t device_bytes;
  size_t heap_bytes;
  ptrdiff_t files;
};

}  // namespace

void* operator new(size_t size) {
  const bool fails = allocations_until_failure == 1;
  if (allocations_until_failure > 0) --allocations_until_failure;
  if (fails) ++injected_failures;
  void* memory = fails ? nullptr : std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }

int main(int argc, char** argv) try {
  const double seconds = argc > 1 ? std::stod(argv[1]) : 60;
  setenv("FOOTHILL_DEVICES", "2", 1);
  alarm(static_cast<unsigned>(seconds) + 120);  // a hang
  Check(aclInit(nullptr));
  int64_t rounds = Work(seconds / 4, 1);
  const Usage warm = Usage::Now();
  rounds += Work(seconds * 3 / 4, 2);
  const Usage end = Usage::Now();
  std::printf("soak: %ld rounds, %ld injected failures; heap %zu KiB, then %zu KiB\n", rounds,
              injected_failures.load(), warm.heap_bytes >> 10, end.heap_bytes >> 10);
  std::fflush(stdout);
  if (end.device_bytes > 0) Die(std::to_string(end.device_bytes) + " bytes of device memory have leaked");
  if (end.files > warm.files) Die("file descriptors have leaked");
  if (end.heap_bytes > warm.heap_bytes + kAllowedGrowth) Die("the heap has grown");
  return 0;
} catch (...) {
  Die("the set-up failed");
}
