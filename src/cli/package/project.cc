#include "cli/package/project.h"

#include <algorithm>

#include "base/util/error.h"

namespace foothill::cli {
namespace {

constexpr int kMaxDepth = 3;

bool IsSource(const fs::path& file) {
  const std::string extension = Lowercase(file.extension().string());
  return extension == ".cpp" || extension == ".cc" || extension == ".cxx" || extension == ".asc";
}

// Hidden ones are editors' backups and the like.
Paths Entries(const fs::path& folder) {
  Paths entries;
  std::error_code no_folder;
  for (const auto& entry : fs::directory_iterator(folder, no_folder)) {
    if (!entry.path().filename().string().starts_with('.')) entries.push_back(entry);
  }
  std::ranges::sort(entries);
  return entries;
}

void AddSourcesIn(Paths& sources, const fs::path& folder, int depth = 0) {
  for (const fs::path& entry : Entries(folder)) {
    if (fs::is_directory(entry)) {
      if (depth > 0) AddSourcesIn(sources, entry, depth - 1);
    } else if (IsSource(entry)) {
      sources.push_back(entry);
    }
  }
}

bool IsEntryFile(const fs::path& file) { return file.filename().string().starts_with("aclnn_"); }

}  // namespace

std::string Shown(const fs::path& path) {
  const std::string relative = path.lexically_relative(fs::current_path());
  return !relative.empty() && relative.size() < path.string().size() ? relative : path.string();
}

Project::Project(const BuildOptions& options) {
  for (const std::string& folder : options.include_folders) given_includes_.push_back(fs::absolute(folder));
  Words flags = Joined({SplitWords(options.flags), options.host_flags});
  for (const KernelFlag& each : options.kernel_flags) flags.push_back(each.flag);
  for (size_t at = 0; at < flags.size(); ++at) {
    for (const std::string_view option : {"-I", "-isystem", "-iquote", "-idirafter"}) {
      if (!flags[at].starts_with(option)) continue;
      const std::string folder =
          flags[at] == option && at + 1 < flags.size() ? flags[at + 1] : flags[at].substr(option.size());
      if (!folder.empty()) flagged_includes_.push_back(fs::absolute(folder));
    }
  }
  for (const std::string& given : options.projects) {
    if (!fs::is_directory(given)) {
      Fail(ACL_ERROR_INVALID_FILE,
           "\"{}\" is not a folder; name the one that has op_host/ and op_kernel/, or make one "
           "with `foothill new`",
           given);
    }
    roots.push_back(fs::canonical(given));
    if (!options.host_sources.empty()) continue;
    const size_t found_before = folders.size();
    FindFolders(roots.back(), fs::weakly_canonical(fs::absolute(options.output)), kMaxDepth);
    if (folders.size() == found_before) {
      Fail(ACL_ERROR_INVALID_FILE,
           "\"{}\" has no op_host/ or op_kernel/, and nor has any folder up to {} deep in it; "
           "`foothill new` shows the layout",
           given, kMaxDepth);
    }
  }
  if (!options.host_sources.empty()) {
    AddListedSources(options);
    return;
  }
  std::ranges::sort(folders);
  folders.erase(std::unique(folders.begin(), folders.end()), folders.end());
  for (const fs::path& folder : folders) AddSources(folder);
  if (host_sources.empty()) {
    Fail(ACL_ERROR_INVALID_FILE,
         "{} has no .cpp file outside subfolders such as arch35, which are not compiled; it needs one that "
         "defines the operator and calls OP_ADD",
         Shown(folders[0] / "op_host"));
  }
}

void Project::AddListedSources(const BuildOptions& options) {
  const auto listed = [](const Words& names) {
    Paths sources;
    for (const std::string& name : names) {
      if (!fs::exists(name)) Fail(ACL_ERROR_INVALID_FILE, "there is no source \"{}\"", name);
      fs::is_directory(name) ? AddSourcesIn(sources, fs::canonical(name))
                             : sources.push_back(fs::canonical(name));
    }
    std::ranges::sort(sources);
    sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
    return sources;
  };
  folders = roots;
  host_sources = listed(options.host_sources);
  api_sources = listed(options.api_sources);
  kernel_sources = listed(options.kernel_sources);
  std::ranges::copy_if(host_sources, std::back_inserter(api_sources), [&](const fs::path& source) {
    return IsEntryFile(source) && std::ranges::count(api_sources, source) == 0;
  });
  std::erase_if(host_sources,
                [&](const fs::path& source) { return std::ranges::count(api_sources, source) > 0; });
  if (host_sources.empty()) Fail(ACL_ERROR_INVALID_FILE, "no source of --host can define an operator");
  for (const fs::path& source : api_sources) {
    const fs::path header = fs::path(source).replace_extension(".h");
    if (IsEntryFile(source) && fs::exists(header)) api_headers.push_back(header);
  }
}

void Project::FindFolders(const fs::path& folder, const fs::path& output, int depth) {
  if (fs::is_directory(folder / "op_host") || fs::is_directory(folder / "op_kernel"))
    return folders.push_back(folder);
  for (const fs::path& entry : Entries(folder)) {
    if (depth > 0 && entry != output) FindFolders(entry, output, depth - 1);
  }
}

void Project::AddSources(const fs::path& folder) {
  Paths beside_definition;
  AddSourcesIn(beside_definition, folder / "op_host");
  for (const fs::path& source : beside_definition)
    (IsEntryFile(source) ? api_sources : host_sources).push_back(source);
  for (const char* part : {"op_api", "op_host/op_api", "op_kernel_aicpu"})
    AddSourcesIn(api_sources, folder / part);
  for (const char* part : {"op_api", "op_host/op_api", "op_host"}) {
    for (const fs::path& entry : Entries(folder / part)) {
      if (entry.extension() == ".h" && IsEntryFile(entry)) api_headers.push_back(entry);
    }
  }
  AddSourcesIn(kernel_sources, folder / "op_kernel");
  for (const char* part : {"examples", "tests"}) AddSourcesIn(programs, folder / part, kMaxDepth);
}

fs::path Project::FolderOf(const fs::path& file) const {
  const auto found = std::ranges::find_if(
      folders, [&](const fs::path& folder) { return file.string().starts_with((folder / "").string()); });
  return found != folders.end() ? *found : roots[0];
}

Paths Project::IncludeFolders(const fs::path& file) const {
  const fs::path folder = FolderOf(file);
  Paths all = {file.parent_path(), folder / "op_host",        folder / "op_kernel",
               folder / "op_api",  folder / "op_host/op_api", folder};
  all.insert(all.end(), given_includes_.begin(), given_includes_.end());
  for (const fs::path& root : roots) all.insert(all.end(), {root, root / "include"});
  std::erase_if(all, [](const fs::path& each) { return !fs::is_directory(each); });
  return all;
}

Paths Project::LastResortFolders(const char* part) const {
  Paths all;
  for (const fs::path& root : roots) {
    if (std::ranges::count(all, root.parent_path()) == 0) all.push_back(root.parent_path());
  }
  Paths relatives = folders;
  for (const fs::path& root : roots) {
    if (std::ranges::count(folders, root) > 0)
      std::ranges::copy(Entries(root.parent_path()), std::back_inserter(relatives));
  }
  std::error_code unreadable;
  for (const fs::path& folder : relatives) {
    if (fs::is_directory(folder / part, unreadable)) all.push_back(folder / part);
  }
  return all;
}

SourceScan Project::Scan(const fs::path& file, const char* part) const {
  Paths all = IncludeFolders(file);
  std::ranges::copy(flagged_includes_, std::back_inserter(all));
  std::ranges::copy(LastResortFolders(part), std::back_inserter(all));
  SourceScan scan;
  scan.Add(file, all);
  return scan;
}

Words Project::IncludeFlags(const fs::path& file, const char* part) const {
  Words flags;
  for (const fs::path& folder : IncludeFolders(file)) Append(flags, {"-I", folder});
  // Only those that are needed, so that a new neighbour changes no command. The compiler would move a folder
  // that is named both ways to the end.
  const SourceScan scan = Scan(file, part);
  for (const fs::path& folder : LastResortFolders(part)) {
    if (scan.used_folders.contains(folder) && std::ranges::count(flags, folder.string()) == 0)
      Append(flags, {"-idirafter", folder});
  }
  return flags;
}

}  // namespace foothill::cli
