// Puts costs.tsv into the library. The build names its folder to the assembler.
#include "trace/profile/costs/costs.h"

asm(".pushsection .rodata\n"
    "foothill_costs:\n"
    ".incbin \"costs.tsv\"\n"
    ".byte 0\n"
    ".popsection");

extern "C" [[gnu::visibility("hidden")]] const char foothill_costs[];

std::string foothill::profile::TextOfCosts() { return foothill_costs; }
