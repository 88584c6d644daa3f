// check_generator FIRST COUNT: runs the programs of those seeds and their mutants, each in a checked child.
// check_generator host|kernel SEED [LEFT_OUT]: prints one, and runs it in this process.
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <functional>

#include "acl/acl.h"
#include "generator.h"

namespace generator {
namespace {

// It reads back what is defined, or else the first cell that is not. False if there is no such cell.
bool Run(const Program& program, size_t left_out, bool reads_undefined = false) {
  Must(aclrtSetDevice(0));
  const Cells defined = program.Run(left_out);
  Must(aclrtSynchronizeDevice());
  std::vector<uint8_t> values(Program::cell_size);
  for (int cell = 0; cell < Program::kCells; ++cell) {
    if (defined[cell] == reads_undefined) continue;
    Must(aclrtMemcpy(values.data(), values.size(), Program::memory + cell * values.size(), values.size(),
                     ACL_MEMCPY_DEVICE_TO_HOST));
    if (reads_undefined) return true;
  }
  return !reads_undefined;
}

constexpr int kNotApplicable = 9;

// Whether it ends with `status`, and with a summary that has one of `kinds`, or none at all.
bool Gives(const std::vector<std::string>& kinds, const std::function<bool()>& run) {
  int ends[2];
  if (pipe(ends) != 0) std::abort();
  std::fflush(stdout);
  if (fork() == 0) {
    dup2(ends[1], STDERR_FILENO);
    std::exit(run() ? 0 : kNotApplicable);
  }
  close(ends[1]);
  std::string report;
  char chunk[4096];
  for (ssize_t size = 0; (size = read(ends[0], chunk, sizeof(chunk))) > 0;) report.append(chunk, size);
  close(ends[0]);
  int ending = 0;
  wait(&ending);
  const int status = WIFEXITED(ending) ? WEXITSTATUS(ending) : -1;
  bool is_right = report.empty() && status == (kinds.empty() ? 0 : kNotApplicable);
  for (const std::string& kind : kinds)
    is_right = is_right || (status == 1 && report.find(kind + "]") != std::string::npos);
  if (!is_right) std::printf("status %d\n%s", status, report.c_str());
  return is_right;
}

int RunSeeds(uint64_t first, uint64_t count) {
  setenv("FOOTHILL_CHECK", "strict", 1);
  int programs = 0;
  int mutants = 0;
  int wrong = 0;
  for (uint64_t seed = first; seed < first + count; ++seed) {
    for (const bool is_host : {true, false}) {
      const auto program = is_host ? MakeHostProgram(seed) : MakeKernelProgram(seed);
      const auto expect = [&](const std::vector<std::string>& kinds, size_t left_out, bool reads_undefined) {
        ++(kinds.empty() ? programs : mutants);
        if (Gives(kinds, [&] { return Run(*program, left_out, reads_undefined); })) return;
        std::printf("wrong verdict: %s %lu %ld%s\n", is_host ? "host" : "kernel", seed,
                    static_cast<long>(left_out), reads_undefined ? ", reading what is undefined" : "");
        ++wrong;
      };
      expect({}, kNothing, false);
      expect({"uninitialized"}, kNothing, true);
      for (const size_t sync : program->Syncs()) {
        if (program->HasRaceWithout(sync)) expect({"missing-sync", "-race"}, sync, false);
      }
    }
  }
  std::printf("%d correct programs, %d mutants, %d wrong verdicts\n", programs, mutants, wrong);
  return wrong > 0 || mutants < 4 * programs ? 1 : 0;
}

}  // namespace

void Must(int status) {
  if (status == ACL_SUCCESS) return;
  std::fprintf(stderr, "%s\n", aclGetRecentErrMsg());
  std::exit(3);
}

}  // namespace generator

int main(int argc, char** argv) {
  using namespace generator;
  if (argc < 3) return 2;
  const std::string what = argv[1];
  const uint64_t number = std::stoull(argv[2]);
  if (what != "host" && what != "kernel") return RunSeeds(std::stoull(what), number);
  const auto program = what == "host" ? MakeHostProgram(number) : MakeKernelProgram(number);
  std::fputs(program->Text().c_str(), stdout);
  Run(*program, argc > 3 ? std::stol(argv[3]) : kNothing);
  return 0;
}
