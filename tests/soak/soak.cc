// soak [SECONDS [SEED]]: many threads use streams, devices, captures, operators, kernels and collectives at
// once, while allocations fail at random and children are forked. It fails on a wrong result, a hang, a leak
// or growth.
// The library's first lines about failed kernels and collectives are to be expected.
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

#include "soak/floats.h"
#include "soak/rounds.h"
#include "soak/usage.h"

namespace soak {
namespace {

constexpr int kThreads = 6;

struct Round {
  const char* name;
  void (*run)(Random&);
  double weight;
  std::atomic<int64_t> begun = 0;
  std::atomic<int64_t> completed = 0;
};

void ForkAndWork(Random& random);

std::array<Round, 10> rounds = {{{"streams", HandBetweenStreams, 20},
                                 {"graphs", CaptureAndReplay, 20},
                                 {"vector kernels", RunVectorKernels, 20},
                                 {"cube kernels", RunCubeKernel, 10},
                                 {"any operator", CallAnyOperator, 200},
                                 {"large operators", CallLargeOperator, 10},
                                 {"selections", SelectByMask, 10},
                                 {"transforms", TransformRows, 10},
                                 {"collectives", RunRanks, 30},
                                 {"forks", ForkAndWork, 0.5}}};

// The child makes each other round, and ends with work in flight.
void ForkAndWork(Random& random) {
  const FailingAllocation none(0);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    test::FailAllocationOfOtherThreads(0);
    for (const Round& round : rounds) {
      if (round.run != ForkAndWork) round.run(random);
    }
    const Floats x(1 << 22, 1);
    for (int step = 0; step < 20; ++step) x.Add(x, nullptr);
    std::exit(0);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
    Die("a child ended with status " + std::to_string(status));
}

void MakeRound(Round& round, Random& random) {
  Check(aclrtSetDevice(static_cast<int32_t>(random() % kDevices)));
  if (random() % 100 == 0) test::FailAllocationOfOtherThreads(AnyFailure(random));
  ++round.begun;
  try {
    const FailingAllocation failure(AnyFailure(random));
    round.run(random);
    ++round.completed;
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next round shows that all is well
  } catch (const std::exception& error) {
    Die(std::string(round.name) + ": " + error.what());
  }
}

void Work(double seconds, uint64_t seed) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  std::vector<double> weights;
  weights.reserve(rounds.size());
  for (const Round& round : rounds) weights.push_back(round.weight);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int index = 0; index < kThreads; ++index) {
    threads.emplace_back([&, index] {
      const FailingAllocation none(0);
      Random random(seed * kThreads + index);
      std::discrete_distribution<size_t> choose(weights.begin(), weights.end());
      while (std::chrono::steady_clock::now() < deadline) MakeRound(rounds[choose(random)], random);
    });
  }
  threads.clear();
  test::FailAllocationOfOtherThreads(0);
}

void Soak(double seconds, uint64_t seed) {
  const FailingAllocation none(0);
  setenv("FOOTHILL_DEVICES", std::to_string(kDevices).c_str(), 1);
  setenv("HCCL_CONNECT_TIMEOUT", "30", 1);
  setenv("HCCL_EXEC_TIMEOUT", "30", 1);
  unsetenv("HCCL_IF_IP");
  unsetenv("HCCL_SOCKET_IFNAME");
  alarm(static_cast<unsigned>(seconds) + 120);  // a hang
  LearnOperatorResults();
  Check(aclInit(nullptr));
  Work(seconds / 4, 2 * seed);
  const Usage warm = Usage::Now();
  Work(seconds * 3 / 4, 2 * seed + 1);
  const Usage end = Usage::Now();
  for (const Round& round : rounds)
    std::printf("soak: %s: %ld rounds, of which %ld had enough memory\n", round.name, round.begun.load(),
                round.completed.load());
  std::printf("soak: %ld injected failures; heap %zu KiB, then %zu KiB\n", test::FailedAllocationCount(),
              warm.heap_bytes >> 10, end.heap_bytes >> 10);
  std::fflush(stdout);
  end.CheckAgainst(warm);
  for (const Round& round : rounds) {
    if (round.begun > 20 && round.completed == 0) Die(std::string(round.name) + ": no result was checked");
  }
}

}  // namespace
}  // namespace soak

int main(int argc, char** argv) try {
  soak::Soak(argc > 1 ? std::stod(argv[1]) : 60, argc > 2 ? std::stoull(argv[2]) : 1);
  return 0;
} catch (const std::exception& error) {
  soak::Die(std::string("the set-up failed: ") + error.what());
}
