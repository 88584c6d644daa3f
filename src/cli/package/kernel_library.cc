// `foothill build-kernels`, which is how Python compiles a kernel file.
#include "base/settings.h"
#include "base/system/files.h"
#include "base/util/error.h"
#include "cli/package/build_steps.h"
#include "cli/package/package_folder.h"

namespace foothill::cli {

int BuildKernelLibrary(const BuildOptions& options) {
  if (options.projects.size() != 1) Fail(ACL_ERROR_INVALID_PARAM, "give one source file");
  const fs::path source = fs::absolute(options.projects[0]);
  const PackageFolder folder(options.output, options.is_cached);
  const fs::path library = folder.scratch() / "libkernels.so";
  const fs::path list = folder.scratch() / "kernels.txt";
  StepRunner runner(options);
  Words command = {ThisProgram(),
                   "cc",
                   "-O2",
                   "-fPIC",
                   "-shared",
                   "-fvisibility=hidden",
                   "-Wl,-Bsymbolic",
                   "-Wl,-z,defs",
                   Format("-D__CCE_AICORE__={}", GetSettings().chip->family->core_version),
                   "--describe-kernels=" + list.string(),
                   "-include",
                   "foothill/ascendc/description.h",
                   "-x",
                   "c++",
                   source,
                   "-x",
                   "none"};
  for (const std::string& include : options.include_folders) Append(command, {"-I", fs::absolute(include)});
  const Words flags = Joined({runner.NoUniqueSymbols(), UserFlags(options), KernelFlags(options)});
  runner.Run(
      "kernels",
      {{Shown(source), library, {Joined({command, flags, {"-o", library}})}, FilesNamedBy(flags), {list}}});
  folder.Publish({{{"libkernels.so", ReadFile(library)}}, SplitWords(ReadFile(list))});
  return 0;
}

}  // namespace foothill::cli
