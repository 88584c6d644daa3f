// The banks of the Unified Buffer of Atlas A2. It has 16 groups, of a bank for each 64 KiB. In a cycle a
// group serves one read and one write of a block, and a bank only one of the two.
#pragma once

#include <cstdint>

#include "ascendc/observer.h"

namespace foothill::profile {

// Over all repeats of a vector instruction.
struct BankCycles {
  double as_placed;
  double at_best;     // wherever its operands lay
  int64_t conflicts;  // the repeats that another placement would get their operands to sooner
};

// Without conflicts a repeat takes `unit_cycles`.
BankCycles CountBankCycles(const ascendc::Operation& operation, double unit_cycles);

}  // namespace foothill::profile
