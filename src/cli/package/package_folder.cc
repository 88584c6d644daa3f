#include "cli/package/package_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "base/system/files.h"
#include "base/system/json.h"
#include "base/util/error.h"
#include "base/util/integer.h"

namespace foothill::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kManifest = "foothill_package.json";
constexpr int kManifestVersion = 1;
constexpr uint64_t kLargestManifest = 16 * kMiB;

std::string Dumped(const Json& json) { return JsonText(json, 2) + "\n"; }

// As that of `foothill new` does, so that it holds wherever the output goes.
bool AsksForCompileCommands(const fs::path& project) {
  const fs::path settings = project / ".clangd";
  return fs::is_regular_file(settings) && access(project.c_str(), W_OK) == 0 &&
         ReadFile(settings).find("CompilationDatabase: .foothill") != std::string::npos;
}

}  // namespace

bool StaysInside(const fs::path& name) {
  return name.is_relative() && std::ranges::count(name, fs::path("..")) == 0;
}

PackageFolder::PackageFolder(const fs::path& given, bool is_cached) : is_cached_(is_cached) {
  if (given.empty() || (fs::exists(given) && !fs::is_directory(given))) {
    Fail(ACL_ERROR_INVALID_FILE, "\"{}\" is not a folder; give -o a new folder, or that of an earlier build",
         given.string());
  }
  std::error_code error;
  fs::create_directories(given / ".foothill", error);
  if (error)
    Fail(ACL_ERROR_INVALID_FILE, "cannot make the folder \"{}\": {}", given.string(), error.message());
  path_ = fs::canonical(given);
  lock_ = open((scratch() / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  // A folder that is read-only will do, as long as it is up to date.
  if (lock_ < 0) lock_ = open((scratch() / "lock").c_str(), O_RDONLY | O_CLOEXEC);
  if (lock_ < 0) Fail(ACL_ERROR_INVALID_FILE, "cannot write in the folder \"{}\"", given.string());
  flock(lock_, LOCK_EX);
}

PackageFolder::~PackageFolder() { close(lock_); }

std::vector<std::string> PackageFolder::PublishedFiles(const char* advice) const {
  const fs::path manifest = path_ / kManifest;
  if (!fs::exists(manifest)) return {};
  try {
    const Json json = ParseJson<Json>(ReadFile(manifest, kLargestManifest));
    auto files = json.at("files").get<std::vector<std::string>>();
    if (json.at("version").get<int>() <= kManifestVersion && std::ranges::all_of(files, StaysInside))
      return files;
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): refused below
  }
  if (is_cached_) return {};
  Fail(ACL_ERROR_INVALID_FILE,
       "{} is damaged or from a later version of Foothill, or is larger than 16 MiB; {}, or remove that one",
       Shown(manifest), advice);
}

bool PackageFolder::Replace(const std::string& name, const std::string& contents) const {
  const fs::path file = path_ / name;
  if (fs::exists(file) && ReadFile(file) == contents) return false;
  const fs::path fresh = scratch() / "fresh";
  WriteIfChanged(fresh, contents);
  if (file.extension() == ".so") MakeExecutable(fresh);
  fs::create_directories(file.parent_path());
  fs::rename(fresh, file);
  return true;
}

bool PackageFolder::Publish(const PackageContents& package, const char* advice) const {
  const auto& [files, functions] = package;
  const std::vector<std::string> published = PublishedFiles(advice);
  std::vector<std::string> names;
  for (const auto& [name, contents] : files) {
    names.push_back(name);
    const bool is_foreign = !is_cached_ && fs::exists(fs::symlink_status(path_ / name)) &&
                            std::ranges::count(published, name) == 0;
    if (is_foreign && !(fs::is_regular_file(path_ / name) && ReadFile(path_ / name) == contents)) {
      Fail(ACL_ERROR_INVALID_FILE, "{} exists, and no earlier build wrote it; {}, or remove that file",
           Shown(path_ / name), advice);
    }
  }
  // The record comes between, so that it lists every file of ours wherever the build is interrupted.
  for (const std::string& name : published) {
    if (!files.contains(name)) fs::remove(path_ / name);
  }
  bool has_changed =
      Replace(kManifest, Dumped({{"version", kManifestVersion}, {"functions", functions}, {"files", names}}));
  for (const auto& [name, contents] : files) has_changed = Replace(name, contents) || has_changed;
  return has_changed;
}

void PackageFolder::Record(const std::vector<Compilation>& compilations, const Paths& projects) const {
  Json entries = Json::array();
  for (const auto& [file, command] : compilations) {
    entries.push_back({{"directory", scratch().string()}, {"file", file.string()}, {"arguments", command}});
  }
  const std::string text = Dumped(entries);
  WriteIfChanged(scratch() / "compile_commands.json", text);
  for (const fs::path& project : projects) {
    if (!is_cached_ && AsksForCompileCommands(project))
      WriteIfChanged(project / ".foothill" / "compile_commands.json", text);
  }
}

}  // namespace foothill::cli
