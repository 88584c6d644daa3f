#include "cli/commands/commands.h"
namespace foothill::cli { int WriteProbe(const std::string&){return 0;} int CompareProbe(const std::string&){return 0;} }
