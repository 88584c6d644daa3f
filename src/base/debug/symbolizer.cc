// A state of libbacktrace reads every module that is loaded when it is first used, and can be neither updated
// nor freed. That would miss the kernels that a program loads later, and read all of PyTorch. So each module
// gets a state of its own, to which the linker's wrapping of dl_iterate_phdr shows that module alone.
#include "base/debug/symbolizer.h"

#include <backtrace.h>
#include <cxxabi.h>
#include <link.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <tuple>
#include <utility>

#include "base/system/process.h"

namespace foothill {
namespace {

constexpr size_t kLongestFunctionName = 300;

thread_local dl_phdr_info* only_module = nullptr;

struct DebugFiles {
  ForkSafeMutex mutex;
  // By path, base and time, since a file may be built and loaded again.
  std::map<std::tuple<std::string, uintptr_t, std::filesystem::file_time_type>, backtrace_state*> states;
};

// A report then has less to say, and says so.
void IgnoreError(void* /*data*/, const char* /*message*/, int /*number*/) {}

std::string Demangled(const char* name) {
  if (name == nullptr) return "";
  // The name of a C function such as "f" would be read as a type.
  const std::unique_ptr<char, decltype(&std::free)> plain(
      std::string_view(name).starts_with("_Z") ? __cxxabiv1::__cxa_demangle(name, nullptr, nullptr, nullptr)
                                               : nullptr,
      std::free);
  return std::string(plain ? plain.get() : name).substr(0, kLongestFunctionName);
}

int AddLevel(void* levels, uintptr_t /*address*/, const char* file, int line, const char* function) {
  const bool has_line = file != nullptr && line > 0;
  static_cast<std::vector<SourcePlace>*>(levels)->push_back(
      {"", 0, Demangled(function), has_line ? file : "", has_line ? line : 0});
  return 0;
}

// libbacktrace does not tell which folder the compiler ran in. That is nearly always one that holds the
// module, or the current one.
std::string FullPath(const std::string& file, const std::string& module) {
  if (file.empty() || file.starts_with('/')) return file;
  std::error_code ignored;
  for (auto folder = std::filesystem::absolute(module, ignored); folder.has_relative_path();) {
    folder = folder.parent_path();
    if (std::filesystem::exists(folder / file, ignored)) return folder / file;
  }
  return std::filesystem::exists(file, ignored) ? std::filesystem::absolute(file, ignored).string() : file;
}

void NameFunction(void* place, uintptr_t /*address*/, const char* symbol, uintptr_t /*start*/,
                  uintptr_t /*size*/) {
  if (symbol != nullptr) static_cast<SourcePlace*>(place)->function = Demangled(symbol);
}

}  // namespace

std::vector<SourcePlace> Symbolize(const SourcePlace& call, uintptr_t base) {
  std::error_code is_gone;
  const auto time = std::filesystem::last_write_time(call.module, is_gone);
  if (is_gone) return {call};
  auto& files = Immortal<DebugFiles>();
  const std::lock_guard lock(files.mutex);
  auto& [key, state] = *files.states.try_emplace({call.module, base, time}).first;
  if (state == nullptr)
    state = backtrace_create_state(std::get<0>(key).c_str(), /*threaded=*/0, IgnoreError, nullptr);
  if (state == nullptr) return {call};
  // One without a name stands for the file that the state was made with.
  dl_phdr_info module{};
  module.dlpi_addr = base;
  module.dlpi_name = "";
  std::vector<SourcePlace> levels;
  only_module = &module;
  backtrace_pcinfo(state, base + call.offset, AddLevel, IgnoreError, &levels);
  if (levels.empty()) levels.emplace_back();
  // The symbol has the parameter types, which the debug information of a static function may lack.
  backtrace_syminfo(state, base + call.offset, NameFunction, IgnoreError, &levels.back());
  only_module = nullptr;
  for (SourcePlace& level : levels)
    level = {call.module, call.offset, level.function, FullPath(level.file, call.module), level.line};
  return levels;
}

}  // namespace foothill

extern "C" decltype(dl_iterate_phdr) __real_dl_iterate_phdr;

extern "C" int __wrap_dl_iterate_phdr(int (*visit)(dl_phdr_info*, size_t, void*), void* data) {
  dl_phdr_info* module = std::exchange(foothill::only_module, nullptr);
  return module != nullptr ? visit(module, sizeof(*module), data) : __real_dl_iterate_phdr(visit, data);
}
