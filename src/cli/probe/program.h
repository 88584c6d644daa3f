// The source of the probe, a program that records what a device does.
#pragma once

#include <string>

namespace foothill::cli {

// From the files in share/foothill/probe, and the descriptions of the operators.
std::string ProbeSource();

}  // namespace foothill::cli
