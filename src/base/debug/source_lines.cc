// Lines come from binutils' addr2line, which is there wherever programs are compiled, and is run only for a
// report.
#include "base/debug/source_lines.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <optional>
#include <sstream>
#include <string_view>

#include "base/system/subprocess.h"
#include "base/util/text.h"

namespace foothill {
namespace {

template <size_t kCount>
bool HasAny(std::string_view text, const std::array<std::string_view, kCount>& parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

constexpr std::array<std::string_view, 11> kRuntimeLibraries = {
    "libfoothill_core.so", "libascendcl.so", "libnnopbase.so", "libopapi.so", "/libc.so", "/libm.so",
    "/libstdc++.so",       "/libgcc_s.so",   "san.so",         "linux-vdso",  "/ld-linux"};
// glibc's inline functions are under an architecture's folder on Debian, and in include/bits elsewhere.
constexpr std::array<std::string_view, 9> kLibraryHeaders = {
    "/.foothill/generated/", "foothill/ascendc/",  "include/opdev/",
    "foothill/pool.h",       "lib/matmul_intf.h",  "/include/c++/",
    "-linux-gnu/bits/",      "/usr/include/bits/", "/sysdeps/"};
constexpr size_t kLongestFunctionName = 300;

// The module and offset of the call that returns here.
std::optional<SourcePlace> Locate(const void* return_address) {
  const auto call = reinterpret_cast<uintptr_t>(return_address) - 1;
  Dl_info symbol{};
  link_map* module = nullptr;
  if (dladdr1(reinterpret_cast<void*>(call), &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) ==
          0 ||
      HasAny(module->l_name, kRuntimeLibraries)) {
    return std::nullopt;
  }
  std::error_code unreadable;
  SourcePlace place;
  place.module = *module->l_name != '\0'
                     ? module->l_name
                     : std::filesystem::read_symlink("/proc/self/exe", unreadable).string();
  place.offset = call - module->l_addr;
  return place;
}

// Some versions of addr2line give a header's function the wrong file under DWARF 5.
bool IsOfKernelApi(std::string_view function) {
  return function.substr(0, function.find_first_of("<(")).find("foothill::abi::") != std::string_view::npos;
}

using Levels = std::vector<SourcePlace>;

// addr2line prints each address, and then a function and a place for each level of inlining.
void Symbolize(const std::string& module, std::map<uintptr_t, Levels>& by_offset) {
  std::vector<std::string> command = {"addr2line",  "--addresses", "--inlines", "--functions",
                                      "--demangle", "--exe",       module};
  for (const auto& [offset, levels] : by_offset)
    command.push_back(ToText(reinterpret_cast<const void*>(offset)));
  std::istringstream lines(OutputOf(command));
  uintptr_t offset = 0;
  for (std::string function, where; std::getline(lines, function);) {
    if (function.starts_with("0x")) {
      offset = std::strtoull(function.c_str(), nullptr, 16);
      continue;
    }
    if (!std::getline(lines, where)) return;
    where = where.substr(0, where.rfind(" (discriminator"));
    const size_t colon = where.rfind(':');
    const auto line =
        colon != std::string::npos ? static_cast<int>(std::strtol(&where[colon + 1], nullptr, 10)) : 0;
    by_offset[offset].push_back({module, offset,
                                 function == "??" ? "" : function.substr(0, kLongestFunctionName),
                                 line > 0 ? where.substr(0, colon) : "", line});
  }
}

}  // namespace

std::string ToText(const SourcePlace& place) {
  return place.line > 0 ? Format("{}:{}", place.file, place.line)
                        : Format("{}+{}", place.module, reinterpret_cast<const void*>(place.offset));
}

bool IsProgramCode(const void* return_address) { return Locate(return_address).has_value(); }

std::string ModuleOf(const void* return_address) {
  return Locate(return_address).value_or(SourcePlace{}).module;
}

std::vector<ByteRange> ProgramCode() {
  std::vector<ByteRange> segments;
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t /*size*/, void* found) {
        for (const auto& header : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
          const uintptr_t begin = module->dlpi_addr + header.p_vaddr;
          if (header.p_type == PT_LOAD && (header.p_flags & PF_X) != 0 &&
              !HasAny(module->dlpi_name, kRuntimeLibraries))
            static_cast<std::vector<ByteRange>*>(found)->push_back({begin, begin + header.p_memsz});
        }
        return 0;
      },
      &segments);
  return segments;
}

std::vector<SourcePlace> PlacesOf(std::span<void* const> return_addresses) {
  std::vector<SourcePlace> calls;
  std::map<std::string, std::map<uintptr_t, Levels>> by_module;
  for (const void* address : return_addresses) {
    if (const std::optional<SourcePlace> call = Locate(address)) {
      by_module[call->module][call->offset];
      calls.push_back(*call);
    }
  }
  for (auto& [module, by_offset] : by_module) Symbolize(module, by_offset);
  std::vector<SourcePlace> places;
  for (const SourcePlace& call : calls) {
    const Levels& levels = by_module[call.module][call.offset];
    if (levels.empty()) places.push_back(call);
    std::ranges::copy_if(levels, std::back_inserter(places), [](const SourcePlace& level) {
      return !HasAny(level.file, kLibraryHeaders) && level.function != "_start" &&
             !IsOfKernelApi(level.function);
    });
  }
  return places;
}

std::string InnermostLine(std::span<void* const> return_addresses) {
  const std::vector<SourcePlace> places = PlacesOf(return_addresses);
  const auto found = std::ranges::find_if(places, [](const SourcePlace& place) { return place.line > 0; });
  if (found != places.end()) return Format(" at {} in {}", *found, found->function);
  if (places.empty()) return "";
  return Format(" at {}{}{} (a line needs -g1 and addr2line)", places[0],
                places[0].function.empty() ? "" : " in ", places[0].function);
}

}  // namespace foothill
