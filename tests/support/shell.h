// Running programs, and scratch folders for their files.
#pragma once

#include <filesystem>
#include <ostream>
#include <string>

namespace test {

struct Outcome {
  int status;
  std::string output;  // standard output and error together

  bool Says(const std::string& text) const { return output.find(text) != std::string::npos; }
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

Outcome Shell(const std::string& command);
std::string Quoted(const std::filesystem::path& path);

// Its name has a space and Chinese characters in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path Write(const std::string& name, const std::string& contents) const;
  Outcome Run(const std::string& command) const { return Shell("cd " + Quoted(path_) + " && " + command); }

 private:
  std::filesystem::path path_;
};

}  // namespace test
