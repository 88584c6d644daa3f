// A state of libbacktrace reads every module that is loaded when it is first used, and can be neither updated
// nor freed. That would miss the kernels that a program loads later, and read all of PyTorch. So each module
// gets a state of its own, to which the linker's wrapping of dl_iterate_phdr shows that module alone.
#include "base/debug/symbolizer.h"

#include <backtrace.h>
#include <cxxabi.h>
#include <link.h>

#include <algorithm>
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

// With half and the like in place of the templates behind them.
std::string WithPlainTypes(std::string name) {
  // A part of the real name, and the name that programs use.
  constexpr std::pair<std::string_view, std::string_view> kTypes[] = {
      {"BFloat16BitsOf", "bfloat16_t"},   {"Float16BitsOf", "half"},
      {"Binary<5, 10,", "op::fp16_t"},    {"Binary<8, 7,", "op::bfloat16"},
      {"Binary<5, 2,", "op::Float8E5M2"}, {"Binary<4, 3,", "op::Float8E4M3FN"},
      {"Binary<3, 2,", "op::Float6E3M2"}, {"Binary<2, 3,", "op::Float6E2M3"},
      {"Binary<2, 1,", "op::Float4E2M1"}, {"Binary<1, 2,", "op::Float4E1M2"},
      {"Float8E8M0", "op::Float8E8M0"},   {"HiFloat8", "op::HiFloat8"},
      {"HiFloat4", "op::HiFloat4"}};
  for (const std::string_view start : {"foothill::abi::ShortFloat<", "foothill::abi::NarrowFloat<"}) {
    for (size_t begin = 0; (begin = name.find(start, begin)) != std::string::npos; ++begin) {
      size_t end = begin + start.size();
      for (int depth = 1; depth > 0 && end < name.size(); ++end)
        depth += (name[end] == '<') - (name[end] == '>');
      const std::string real = name.substr(begin, end - begin);
      const auto* type = std::ranges::find_if(
          kTypes, [&](const auto& each) { return real.find(each.first) != std::string::npos; });
      if (type != std::end(kTypes))
        name.replace(begin, real.size() + (name.compare(end, 2, " >") == 0), type->second);
    }
  }
  return name;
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

std::string Demangled(const char* name) {
  if (name == nullptr) return "";
  // The name of a C function such as "f" would be read as a type.
  const std::unique_ptr<char, decltype(&std::free)> plain(
      std::string_view(name).starts_with("_Z") ? __cxxabiv1::__cxa_demangle(name, nullptr, nullptr, nullptr)
                                               : nullptr,
      std::free);
  return plain ? plain.get() : name;
}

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
  for (SourcePlace& level : levels) {
    level = {call.module,
             call.offset,
             WithPlainTypes(level.function).substr(0, kLongestFunctionName),
             FullPath(level.file, call.module),
             level.line,
             level.function.substr(0, kLongestFunctionName)};
  }
  return levels;
}

}  // namespace foothill

extern "C" decltype(dl_iterate_phdr) __real_dl_iterate_phdr;

extern "C" int __wrap_dl_iterate_phdr(int (*visit)(dl_phdr_info*, size_t, void*), void* data) {
  dl_phdr_info* module = std::exchange(foothill::only_module, nullptr);
  return module != nullptr ? visit(module, sizeof(*module), data) : __real_dl_iterate_phdr(visit, data);
}
