#include "checking.h"

#include <fstream>
#include <sstream>

namespace test {

std::string TextOf(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

Checked Check(const ScratchFolder& folder, const std::string& command, const std::string& options,
              const std::string& settings) {
  std::filesystem::remove(folder.path() / "found.json");
  const Outcome outcome =
      folder.Run(settings + " " + kFoothill + " check --json found.json " + options + " -- " + command);
  return {outcome, nlohmann::json::parse(TextOf(folder.path() / "found.json"), nullptr, false)};
}

}  // namespace test
