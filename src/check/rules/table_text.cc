// Puts device_rules.tsv into the library. The build names its folder to the assembler.
#include "check/rules/table.h"

asm(".pushsection .rodata\n"
    "foothill_device_rules:\n"
    ".incbin \"device_rules.tsv\"\n"
    ".byte 0\n"
    ".popsection");

extern "C" [[gnu::visibility("hidden")]] const char foothill_device_rules[];

std::string foothill::check::TextOfRules() { return foothill_device_rules; }
