#include "cli/package/installer.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iostream>

#include "base/system/files.h"
#include "base/system/json.h"
#include "base/util/integer.h"
#include "base/util/names.h"
#include "cli/package/build_steps.h"
#include "opbase/authoring/vendors.h"

namespace foothill::cli {
namespace {

constexpr int kInstallerVersion = 1;
constexpr uint64_t kLargestInstaller = 2 * kGiB;
constexpr size_t kLongestVendorName = 64;

// Every version starts and ends its script with these lines.
constexpr std::string_view kFirstLines = "#!/bin/sh\n# Installs an operator package that Foothill built.\n";
constexpr std::string_view kLastLine = "\n# The package follows.\n";
constexpr std::string_view kInstallCommands =
    R"(for foothill in "${ASCEND_HOME_PATH:-}/bin/foothill" foothill; do
  if command -v "$foothill" >/dev/null; then exec "$foothill" install "$0" "$@"; fi
done
echo "This package has code for CPUs, and none for an NPU. It needs the foothill command on the PATH." >&2
exit 1)";

struct Installer {
  std::string vendor;
  PackageContents package;
};

// Nothing if it is damaged.
std::optional<Installer> Unpacked(const fs::path& path, std::string_view rest) try {
  const size_t line_end = rest.find('\n');
  const auto index = ParseJson<nlohmann::json>(rest.substr(0, line_end));
  rest = rest.substr(line_end + 1);
  if (const int version = index.at("version"); version != kInstallerVersion) {
    Fail(ACL_ERROR_INVALID_FILE, "{} has version {}, but this Foothill reads version {}", Shown(path),
         version, kInstallerVersion);
  }
  if (index.at("fingerprint") != Fingerprint(rest)) return std::nullopt;
  Installer installer = {index.at("vendor"), {{}, index.at("functions")}};
  for (const auto& [name, size] : index.at("sizes").get<std::map<std::string, size_t>>()) {
    if (size > rest.size() || !StaysInside(name)) return std::nullopt;
    installer.package.files[name] = rest.substr(0, size);
    rest.remove_prefix(size);
  }
  return rest.empty() ? std::optional(installer) : std::nullopt;
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
}

Installer ReadInstaller(const fs::path& path) {
  const std::string text = ReadFile(path, kLargestInstaller);
  const size_t script_end = text.find(kLastLine);
  if (!text.starts_with(kFirstLines) || script_end == std::string::npos)
    Fail(ACL_ERROR_INVALID_FILE, "{} is no installer that Foothill built", Shown(path));
  std::optional<Installer> installer =
      Unpacked(path, std::string_view(text).substr(script_end + kLastLine.size()));
  if (!installer) Fail(ACL_ERROR_INVALID_FILE, "{} is damaged or cut short; build it again", Shown(path));
  CheckVendorName(installer->vendor);
  return std::move(*installer);
}

// Whole, so that nobody reads half of it.
void ReplaceFile(const fs::path& path, const std::string& text, bool is_executable) {
  const fs::path fresh = fs::path(path) += Format(".{}", getpid());
  WriteIfChanged(fresh, text);
  if (is_executable) MakeExecutable(fresh);
  fs::rename(fresh, path);
}

void GiveFirstPriority(const fs::path& opp, const std::string& vendor) {
  // It is held until this process ends, since other installers may run at the same time.
  flock(open((opp / "vendors").c_str(), O_RDONLY | O_CLOEXEC), LOCK_EX);
  VendorList list(opp);
  std::erase(list.names, vendor);
  list.names.insert(list.names.begin(), vendor);
  ReplaceFile(list.file, list.Text(), /*is_executable=*/false);
}

}  // namespace

void CheckVendorName(const std::string& vendor) {
  if (vendor.empty() || vendor.size() > kLongestVendorName || vendor[0] == '-' ||
      !std::ranges::all_of(ReplaceAll(vendor, "-", "_"), IsIdentifierCharacter)) {
    Fail(ACL_ERROR_INVALID_PARAM, "\"{}\" cannot name a vendor; use up to {} ASCII letters, digits, _ and -",
         vendor.substr(0, 2 * kLongestVendorName), kLongestVendorName);
  }
}

void CheckInstallerPath(const fs::path& path) {
  if (!fs::exists(fs::symlink_status(path))) return;
  std::string start(kFirstLines.size(), '\0');
  if (fs::is_regular_file(path)) std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  if (start != kFirstLines) {
    Fail(ACL_ERROR_INVALID_FILE,
         "{} exists, and no earlier build wrote it; name another installer, or remove it",
         Shown(fs::absolute(path)));
  }
}

void WriteInstaller(const fs::path& path, const std::string& vendor, const PackageContents& package) {
  std::string bytes;
  std::map<std::string, size_t> sizes;
  for (const auto& [name, contents] : package.files) {
    sizes[name] = contents.size();
    bytes += contents;
  }
  const nlohmann::json index = {{"version", kInstallerVersion},
                                {"vendor", vendor},
                                {"functions", package.functions},
                                {"sizes", sizes},
                                {"fingerprint", Fingerprint(bytes)}};
  ReplaceFile(path, Format("{}{}{}{}\n{}", kFirstLines, kInstallCommands, kLastLine, index.dump(), bytes),
              /*is_executable=*/true);
}

int InstallPackage(const InstallOptions& options) {
  const Installer installer = ReadInstaller(fs::absolute(options.installer));
  const char* variable = std::getenv("ASCEND_OPP_PATH");
  const fs::path opp = !options.path.empty()                      ? fs::absolute(options.path)
                       : variable != nullptr && *variable != '\0' ? fs::absolute(variable)
                                                                  : ToolkitRoot() / "opp";
  const fs::path place = opp / "vendors" / installer.vendor;
  std::error_code error;
  fs::create_directories(place, error);
  if (error || access(place.c_str(), W_OK) != 0) {
    Fail(ACL_ERROR_INVALID_FILE, "cannot write in \"{}\"; name another folder with --install-path=DIR",
         place.string());
  }
  const PackageFolder folder(place, /*is_cached=*/false);
  folder.Publish(installer.package, "install it elsewhere with --install-path=DIR");
  if (options.path.empty()) GiveFirstPriority(opp, installer.vendor);
  if (options.is_quiet) return 0;
  std::cout << "Installed " << Join(installer.package.functions) << " in " << folder.path().string() << '\n'
            << (options.path.empty() ? "For a program that links to libcust_opapi.so" : "To use it")
            << ", source bin/set_env.bash from that folder.\n";
  return 0;
}

}  // namespace foothill::cli
