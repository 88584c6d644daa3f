// A test runner for projects that have none. Include it in the one source file of a test program, which gets
// its main() from here.
//
//   FOOTHILL_TEST(AddsOne) { FOOTHILL_EXPECT(1 + 1 == 2); }
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "expect.h"

namespace foothill::testing {

inline std::vector<std::pair<const char*, void (*)()>>& Tests() {
  static std::vector<std::pair<const char*, void (*)()>> tests;
  return tests;
}

}  // namespace foothill::testing

#define FOOTHILL_TEST(Name)                                           \
  static void Name();                                                 \
  [[maybe_unused]] static const bool kHas##Name =                     \
      (::foothill::testing::Tests().emplace_back(#Name, Name), true); \
  static void Name()

// It runs the tests whose name contains FOOTHILL_TEST_FILTER. The status is 1 if a test
// fails, or none runs.
int main() {  // NOLINT(misc-definitions-in-headers)
  const char* filter = std::getenv("FOOTHILL_TEST_FILTER");
  size_t count = 0;
  size_t passed = 0;
  for (const auto& [name, test] : ::foothill::testing::Tests()) {
    if (filter != nullptr && std::strstr(name, filter) == nullptr) continue;
    ++count;
    try {
      test();
      ++passed;
    } catch (const std::exception& error) {
      std::printf("FAILED %s: %s\n", name, error.what());
    }
  }
  std::printf("%zu of %zu tests passed\n", passed, count);
  return count > 0 && passed == count ? 0 : 1;
}
