// A kernel is replayed once, but every time has a value for each of several versions of it: as it is written,
// and with each piece of advice followed. That is how a gain is known without keeping the instructions.
#pragma once

#include <algorithm>
#include <array>

#include "trace/profile/record.h"

namespace foothill::profile {

// The versions before it have the numbers of Advice.
inline constexpr size_t kAsWritten = static_cast<size_t>(Advice::kSharedLines);
// Each line runs once, on no data. No number of cores makes the kernel quicker than this.
inline constexpr size_t kOnePass = kAsWritten + 1;
inline constexpr size_t kVersionCount = kOnePass + 1;

// In cycles.
struct Times {
  static Times Of(double cycles, bool is_of_first_pass) {
    Times times;
    times.values.fill(cycles);
    if (!is_of_first_pass) times[kOnePass] = 0;
    return times;
  }

  double& operator[](size_t version) { return values[version]; }
  double operator[](size_t version) const { return values[version]; }
  double& operator[](Advice advice) { return values[static_cast<size_t>(advice)]; }
  double operator[](Advice advice) const { return values[static_cast<size_t>(advice)]; }

  // The loops are on copies, so that the compiler sees no overlap and takes vectors.
  void Add(const Times other) {
    for (size_t each = 0; each < values.size(); ++each) values[each] += other.values[each];
  }
  Times ScaledBy(double factor) const {
    Times scaled = *this;
    for (double& value : scaled.values) value *= factor;
    return scaled;
  }
  void RaiseTo(const Times other) {
    for (size_t each = 0; each < values.size(); ++each)
      values[each] = values[each] > other.values[each] ? values[each] : other.values[each];
  }

  std::array<double, (kVersionCount + 1) / 2 * 2> values{};
};

}  // namespace foothill::profile
