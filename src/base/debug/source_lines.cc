#include "base/debug/source_lines.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <string_view>

#include "base/debug/symbolizer.h"
#include "base/util/text.h"

namespace foothill {
namespace {

template <size_t kCount>
bool HasAny(std::string_view text, const std::array<std::string_view, kCount>& parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

constexpr std::array<std::string_view, 15> kRuntimeLibraries = {"libfoothill_core.so",
                                                                "libfoothill_torch_npu.so",
                                                                "libacl_op_compiler.so",
                                                                "libascendcl.so",
                                                                "libnnopbase.so",
                                                                "libopapi.so",
                                                                "libhccl.so",
                                                                "libhcomm.so",
                                                                "/libc.so",
                                                                "/libm.so",
                                                                "/libstdc++.so",
                                                                "/libgcc_s.so",
                                                                "san.so",
                                                                "linux-vdso",
                                                                "/ld-linux"};
// glibc's inline functions are under an architecture's folder on Debian, and in include/bits elsewhere.
constexpr std::array<std::string_view, 9> kLibraryHeaders = {
    "/.foothill/generated/", "foothill/ascendc/",  "include/opdev/",
    "foothill/pool.h",       "lib/matmul_intf.h",  "/include/c++/",
    "-linux-gnu/bits/",      "/usr/include/bits/", "/sysdeps/"};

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

// For code whose debug information is missing, and so does not show that it comes from a header. Even with
// it, libbacktrace may find no line in a template that follows one which several files share. Programs put
// functions of their own into AscendC too, so a line there is trusted.
bool IsOfKernelApi(const SourcePlace& place) {
  const std::string name = place.function.substr(0, place.function.find_first_of("<("));
  return name.find("foothill::abi::") != std::string::npos ||
         (place.line == 0 && name.find("AscendC::") != std::string::npos);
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
  std::vector<SourcePlace> places;
  for (const void* address : return_addresses) {
    const std::optional<SourcePlace> call = Locate(address);
    if (!call) continue;
    const uintptr_t base = reinterpret_cast<uintptr_t>(address) - 1 - call->offset;
    std::ranges::copy_if(Symbolize(*call, base), std::back_inserter(places), [](const SourcePlace& level) {
      const std::string file = std::filesystem::path(level.file).lexically_normal();
      return !HasAny(file, kLibraryHeaders) && level.function != "_start" && !IsOfKernelApi(level);
    });
  }
  return places;
}

std::string InnermostLine(std::span<void* const> return_addresses) {
  const std::vector<SourcePlace> places = PlacesOf(return_addresses);
  const auto found = std::ranges::find_if(places, [](const SourcePlace& place) { return place.line > 0; });
  if (found != places.end()) return Format(" at {} in {}", *found, found->function);
  if (places.empty()) return "";
  return Format(" at {}{}{} (a line needs -g1)", places[0], places[0].function.empty() ? "" : " in ",
                places[0].function);
}

}  // namespace foothill
