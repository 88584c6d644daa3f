// Any text is either refused or scanned, and its line ends make no difference.
#include "cli/package/source_scan.h"

#include <cstdint>
#include <cstdlib>

#include "base/util/error.h"

namespace {

foothill::cli::SourceScan Scanned(std::string_view source) {
  foothill::cli::SourceScan scan;
  // No file is found below this, but by an absolute name.
  scan.AddText(source, "/dev/null", {});
  return scan;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  const std::string_view source(reinterpret_cast<const char*>(data), size);
  if (source.find("\"/") != std::string_view::npos || source.find("</") != std::string_view::npos) return -1;
  const auto plain = Scanned(source);
  if (source.find('\r') != std::string_view::npos) return 0;
  const auto windows = Scanned(foothill::ReplaceAll(source, "\n", "\r\n"));
  if (plain.words != windows.words || plain.keys != windows.keys || plain.kernels != windows.kernels)
    std::abort();
  return 0;
} catch (const foothill::Error&) {
  return 0;
}
