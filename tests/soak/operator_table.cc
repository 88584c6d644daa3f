// Rounds of one operator each, from the probe's call of every operator and from large_calls.txt. A result
// must be the one that another process got in quiet, on one thread.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <regex>

#include "probe/call.h"
#include "soak/handles.h"
#include "soak/rounds.h"

namespace soak {
namespace {

// Each call is made with the first so many dtypes that it takes.
constexpr int kDTypesForCall = 2;

struct KnownCall {
  std::string text;
  std::string dtype;
  size_t digest;
};

std::vector<KnownCall> sample_calls;
std::vector<KnownCall> large_calls;

// Floating-point tensors without values of their own get some that suit every operator. Those of shape [1]
// stay as they are, since they may choose a mode.
Texts ReadCalls(const std::string& path, bool records_every_tensor) {
  const std::regex plain_floats(R"(\b([TFR]|float32)\[(?!1\])[0-9,]*\](?!\.values))");
  const std::regex tensor(R"(([=(;])(\w+\[))");
  std::ifstream file(SOURCE_ROOT "/" + path);
  Texts calls;
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line[0] == '#') continue;
    line =
        std::regex_replace(line, plain_floats, "$&.values(0.3,0.9,0.1,0.7,0.45,0.2,0.8,0.55,0.15,0.6,0.35)");
    calls.push_back(records_every_tensor ? std::regex_replace(line, tensor, "$1>$2") : line);
  }
  if (calls.empty()) Die("cannot read " + path);
  return calls;
}

// Never 0.
size_t DigestOf(const Outcome& outcome) { return std::hash<std::string>()(outcome.values) | 1; }

// For each call and dtype; it leaves 0 for those that are not made.
void WriteDigests(const Texts& calls, size_t* digests) {
  setenv("FOOTHILL_THREADS", "1", 1);
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  const auto stream = NewStream();
  for (const std::string& text : calls) {
    int taken = 0;
    std::string first_refusal;
    for (size_t dtype = 0; dtype < DTypes().size() && taken < kDTypesForCall; ++dtype) {
      const Outcome outcome = Call(text, DTypes()[dtype].name, stream.get()).Run(RTLD_DEFAULT);
      if (dtype == 0) first_refusal = ErrorText();
      if (outcome.status != ACL_SUCCESS) continue;
      if (outcome.values.empty()) Die("nothing is recorded of " + text);
      digests[dtype] = DigestOf(outcome);
      ++taken;
    }
    if (taken == 0) Die("no dtype suits " + text + "\nWith the first: " + first_refusal);
    digests += DTypes().size();
  }
}

// In a child, so that here each operator is first used under stress.
std::vector<KnownCall> Learn(const Texts& calls) {
  const size_t count = calls.size() * DTypes().size();
  void* shared =
      mmap(nullptr, count * sizeof(size_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) Die("cannot map memory");
  auto* digests = static_cast<size_t*>(shared);
  const pid_t child = fork();
  if (child == 0) {
    WriteDigests(calls, digests);
    _exit(0);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child || status != 0) Die("the calls fail even in quiet");
  std::vector<KnownCall> known;
  for (size_t at = 0; at < count; ++at) {
    if (digests[at] != 0)
      known.push_back({calls[at / DTypes().size()], DTypes()[at % DTypes().size()].name, digests[at]});
  }
  munmap(shared, count * sizeof(size_t));
  return known;
}

// A Call cannot bear a failure while it makes its arguments, and does not ask whether it got its results.
void CallOneOf(const std::vector<KnownCall>& calls, Random& random) {
  const bool may_fail = FailingAllocation::IsPending();
  const FailingAllocation none(0);
  const KnownCall& known = calls[random() % calls.size()];
  const auto stream = NewStream();
  Call call(known.text, known.dtype, stream.get());
  SometimesOccupy(stream.get(), random);
  ErrorText();
  const Outcome outcome = [&] {
    const FailingAllocation failure(may_fail ? static_cast<int>(AnyMagnitude(random, 6)) : 0);
    return call.Run(RTLD_DEFAULT);
  }();
  Check(outcome.status);
  if (DigestOf(outcome) != known.digest && !ErrorText().starts_with("aclrtMemcpy"))
    Die("the result has changed, with " + known.dtype + ", of " + known.text);
}

}  // namespace

void LearnOperatorResults() {
  sample_calls = Learn(ReadCalls("share/foothill/probe/samples.txt", /*records_every_tensor=*/true));
  large_calls = Learn(ReadCalls("tests/soak/large_calls.txt", /*records_every_tensor=*/false));
}

void CallAnyOperator(Random& random) { CallOneOf(sample_calls, random); }
void CallLargeOperator(Random& random) { CallOneOf(large_calls, random); }

}  // namespace soak
