// The chip that `foothill cc` compiles for.
#pragma once

#include <optional>
#include <string>

#include "base/built_for.h"
#include "cli/cc/command_line.h"

namespace foothill::cli {

// C++ for the end of a source, on one line. It tells the runtime about the build as the code loads.
std::string DeclarationOf(BuiltFor built);

class Target {
 public:
  // From --chip, or else an architecture, or else FOOTHILL_SOC. Throws if the first two disagree.
  explicit Target(const CommandLine& line);

  const Chip& chip() const { return *chip_; }
  // A -D may give values that no simulated chip has.
  int core_version() const { return core_version_; }
  int architecture() const;

  // Empty unless the user has named a chip or an architecture.
  std::string Declaration() const { return fit_ ? DeclarationOf({chip_, *fit_}) : ""; }

 private:
  const Chip* chip_;
  int core_version_;
  std::optional<BuiltFor::Fit> fit_;
};

}  // namespace foothill::cli
