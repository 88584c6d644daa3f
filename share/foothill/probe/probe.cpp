// Records what the operators of an Ascend NPU accept, and what they compute at some edges. `foothill probe`
// wrote this file. It uses only the public API, and needs nothing of Foothill:
//
//   c++ foothill_probe.cpp -o probe -I$ASCEND_TOOLKIT_HOME/include -L$ASCEND_TOOLKIT_HOME/lib64 -lascendcl
//   -lnnopbase -ldl
//   ./probe recording.json [CALLS]
//
// Then run `foothill probe --compare recording.json` anywhere. CALLS is a file with a call on each line, to
// be made in place of those at the end of this one. The device is the first of ASCEND_RT_VISIBLE_DEVICES.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <iostream>

#include "call.h"

extern const char* const kCalls;

namespace {

constexpr unsigned kSecondsForCall = 300;

struct Line {
  std::string call;
  std::string about;  // what follows a #
  size_t first_trial;
};

struct Trial {
  size_t line;
  std::string dtype;  // empty for a call without T
};

std::string Trimmed(const std::string& text) {
  const size_t first = text.find_first_not_of(" \t\r");
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(" \t\r") + 1 - first);
}

std::string Quoted(const std::string& text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return quoted + '"';
}

class Probe {
 public:
  explicit Probe(std::istream& calls) {
    int number = 0;
    for (std::string text; std::getline(calls, text);) try {
        if (++number == 1 && text.compare(0, 3, "\xEF\xBB\xBF") == 0) text.erase(0, 3);
        const size_t comment = std::min(text.find('#'), text.size());
        Add({Trimmed(text.substr(0, comment)), Trimmed(text.substr(std::min(comment + 1, text.size()))),
             trials_.size()});
      } catch (const std::invalid_argument& error) {
        throw std::invalid_argument("call " + std::to_string(number) + ": " + error.what());
      }
    Require(!lines_.empty(), "there is no call to make");
  }

  // A fault may spoil a process's use of the device, so workers make the calls, and each ends at its first.
  void Run() {
    while (outcomes_.size() < trials_.size()) {
      int ends[2];
      if (pipe(ends) != 0) throw std::runtime_error("cannot make a pipe");
      const pid_t worker = fork();
      if (worker == 0) {
        close(ends[0]);
        std::exit(Work(fdopen(ends[1], "w")));
      }
      close(ends[1]);
      const bool has_ended_well = Gather(fdopen(ends[0], "r"));
      waitpid(worker, nullptr, 0);
      if (!has_ended_well && outcomes_.size() < trials_.size()) outcomes_.push_back({kCrashed, true, ""});
    }
  }

  void Write(std::ostream& file) const {
    file << "{\"format\": \"foothill-probe\", \"version\": 1, \"chip\": " << Quoted(chip_)
         << ", \"acl\": " << Quoted(acl_version_) << ", \"calls\": [";
    for (const Line& line : lines_) {
      file << (&line == lines_.data() ? "" : ",") << "\n {\"call\": " << Quoted(line.call);
      if (!line.about.empty()) file << ", \"about\": " << Quoted(line.about);
      if (trials_[line.first_trial].dtype.empty()) {
        const Outcome& outcome = outcomes_[line.first_trial];
        file << ", \"status\": " << outcome.status << ", \"values\": " << Quoted(outcome.values) << "}";
        continue;
      }
      file << ", \"statuses\": {";
      for (size_t index = 0; index + 1 < DTypes().size(); ++index)
        file << (index > 0 ? ", " : "") << Quoted(DTypes()[index].name) << ": "
             << outcomes_[line.first_trial + index].status;
      file << "}}";
    }
    file << "\n]}\n";
  }

 private:
  void Add(const Line& line) {
    if (line.call.empty()) return;
    const size_t count = Call(line.call, "float32", nullptr).uses_each_dtype() ? DTypes().size() - 1 : 0;
    if (count == 0) trials_.push_back({lines_.size(), ""});
    for (size_t index = 0; index < count; ++index) trials_.push_back({lines_.size(), DTypes()[index].name});
    lines_.push_back(line);
  }

  // It reports the chip, the version, an outcome for each trial, and an empty line.
  int Work(FILE* report) const try {
    aclrtStream stream = nullptr;
    void* const library = dlopen("libopapi.so", RTLD_NOW);
    if (library == nullptr) throw std::runtime_error(dlerror());
    int32_t version[3] = {};
    if (aclInit(nullptr) != 0 || aclrtSetDevice(0) != 0 || aclrtCreateStream(&stream) != 0) {
      const char* const cause = aclGetRecentErrMsg();
      throw std::runtime_error(cause != nullptr ? cause : "the runtime does not start");
    }
    aclrtGetVersion(&version[0], &version[1], &version[2]);
    std::fprintf(report, "%s\n%d.%d.%d\n", aclrtGetSocName(), version[0], version[1], version[2]);
    bool has_faulted = false;
    for (size_t next = outcomes_.size(); next < trials_.size() && !has_faulted; ++next) {
      std::fflush(report);
      alarm(kSecondsForCall);
      const Outcome outcome = Call(lines_[trials_[next].line].call, trials_[next].dtype, stream).Run(library);
      std::fprintf(report, "%d %s\n", outcome.status, outcome.values.c_str());
      has_faulted = outcome.is_fault;
    }
    std::fputs("\n", report);
    std::fclose(report);
    aclrtDestroyStream(stream);
    aclrtResetDevice(0);
    aclFinalize();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "probe: " << error.what() << '\n';
    return 1;
  }

  bool Gather(FILE* report) {
    std::string text;
    for (int letter = 0; (letter = std::fgetc(report)) != EOF;) text += static_cast<char>(letter);
    std::fclose(report);
    const Texts lines = Split(text.substr(0, text.rfind('\n') + 1), '\n');
    if (lines.size() < 2) throw std::runtime_error("cannot use the device");
    chip_ = lines[0];
    acl_version_ = lines[1];
    for (size_t index = 2; index < lines.size(); ++index)
      outcomes_.push_back({std::stoi(lines[index]), false, lines[index].substr(lines[index].find(' ') + 1)});
    return text.compare(text.size() - 2, 2, "\n\n") == 0;
  }

  std::vector<Line> lines_;
  std::vector<Trial> trials_;
  std::vector<Outcome> outcomes_;
  std::string chip_;
  std::string acl_version_;
};

}  // namespace

int main(int argc, char** argv) try {
  Require((argc == 2 || argc == 3) && argv[1][0] != '-', "usage: probe RECORDING [CALLS]");
  // On Foothill, this makes operators refuse what it knows a device to refuse.
  setenv("FOOTHILL_REFUSE", "strict", /*overwrite=*/0);
  std::istringstream own(kCalls);
  std::ifstream given(argc == 3 ? argv[2] : "");
  Require(argc == 2 || given, std::string("cannot read ") + argv[argc - 1]);
  Probe probe(argc == 3 ? static_cast<std::istream&>(given) : own);
  probe.Run();
  std::ofstream file(argv[1]);
  probe.Write(file);
  if (file.flush().good()) return 0;
  probe.Write(std::cout);  // it may have taken long to make
  throw std::runtime_error(std::string("cannot write ") + argv[1] +
                           ", so the recording is on standard output");
} catch (const std::exception& error) {
  std::cerr << "probe: " << error.what() << '\n';
  return 1;
}
