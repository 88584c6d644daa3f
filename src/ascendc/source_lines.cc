// Lines come from binutils' addr2line, which is there wherever kernels are compiled, and is run only for a
// report.
#include "ascendc/source_lines.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <sstream>
#include <string_view>

#include "base/subprocess.h"
#include "base/text.h"

namespace foothill::ascendc {
namespace {

template <size_t kCount>
bool HasAny(std::string_view text, const std::array<std::string_view, kCount>& parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

constexpr std::array<std::string_view, 8> kRuntimeLibraries = {
    "libfoothill_core.so", "libascendcl.so", "/libc.so", "/libm.so",
    "/libstdc++.so",       "/libgcc_s.so",   "san.so",   "linux-vdso"};
constexpr std::array<std::string_view, 3> kLibraryHeaders = {"foothill/ascendc/", "/include/c++/",
                                                             "-linux-gnu/bits/"};

// addr2line prints a function and a place for each level of inlining, innermost first.
std::string FirstOwnLine(const std::string& module, const void* offset) {
  std::istringstream levels(
      OutputOf({"addr2line", "--inlines", "--functions", "--demangle", "--exe", module, ToText(offset)}));
  for (std::string function, place; std::getline(levels, function) && std::getline(levels, place);) {
    if (place.starts_with("??") || place.ends_with(":?") || HasAny(place, kLibraryHeaders)) continue;
    return Format(" at {} in {}", place.substr(0, place.rfind(" (discriminator")), function.substr(0, 300));
  }
  return "";
}

}  // namespace

std::string KernelSourceLine(std::span<void* const> return_addresses) {
  std::string fallback;
  for (void* return_address : return_addresses) {
    const auto call = reinterpret_cast<uintptr_t>(return_address) - 1;
    Dl_info symbol{};
    link_map* module = nullptr;
    if (dladdr1(reinterpret_cast<void*>(call), &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) ==
        0)
      continue;
    if (HasAny(module->l_name, kRuntimeLibraries)) continue;
    std::error_code unreadable;
    const std::string path = *module->l_name != '\0'
                                 ? module->l_name
                                 : std::filesystem::read_symlink("/proc/self/exe", unreadable);
    const auto* offset = reinterpret_cast<const void*>(call - module->l_addr);
    if (std::string line = FirstOwnLine(path, offset); !line.empty()) return line;
    if (!fallback.empty()) continue;
    const auto* into_function =
        reinterpret_cast<const void*>(call - reinterpret_cast<uintptr_t>(symbol.dli_saddr));
    fallback = symbol.dli_sname != nullptr ? Format(" at {}+{}", symbol.dli_sname, into_function)
                                           : Format(" at {}+{}", symbol.dli_fname, offset);
    fallback += " (a line needs -g1 and addr2line)";
  }
  return fallback;
}

}  // namespace foothill::ascendc
