// Profiles the launches of this process. `foothill profile` turns it on by a setting, and Python by these.
#pragma once

#include <string>

namespace foothill::profile {

// Until the matching stop, each launch that ends is added to this journal, which must exist.
void StartProfile(const std::string& journal);
void StopProfile(const std::string& journal);
bool IsProfiling();

}  // namespace foothill::profile
