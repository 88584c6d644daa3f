// The files of gen_data.py and compare_data.py, in a folder that lasts as long as the object.
#pragma once

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

class GoldenData {
 public:
  // `dtype` is "float32" or "float16".
  GoldenData(std::string dtype, size_t length, float alpha)
      : folder_(std::filesystem::temp_directory_path() / "starter_op-XXXXXX"), dtype_(std::move(dtype)) {
    if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
    if (Run("gen_data.py", {std::to_string(length), std::to_string(alpha)})) return;
    std::filesystem::remove_all(folder_);
    throw std::runtime_error("gen_data.py failed, or there is no python3");
  }
  ~GoldenData() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }
  GoldenData(const GoldenData&) = delete;
  GoldenData& operator=(const GoldenData&) = delete;

  std::vector<char> Read(const std::string& name) const {
    std::ifstream file(folder_ + "/" + name, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  // If not, the script prints the first difference.
  bool Matches(const std::vector<char>& out) const {
    std::ofstream(folder_ + "/out.bin", std::ios::binary)
        .write(out.data(), static_cast<std::streamsize>(out.size()));
    return Run("compare_data.py", {});
  }

 private:
  bool Run(const char* script, std::vector<std::string> words) const {
    words.insert(words.begin(),
                 {"python3", std::filesystem::path(__FILE__).replace_filename(script), folder_, dtype_});
    std::vector<char*> arguments(words.size() + 1);
    for (size_t index = 0; index < words.size(); ++index) arguments[index] = words[index].data();
    pid_t child = 0;
    int status = 0;
    return posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
  }

  std::string folder_;
  std::string dtype_;
};
