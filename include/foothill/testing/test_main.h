// A test runner for projects that have none. Include it in the one source file of a test program, which gets
// its main() from here.
//
//   FOOTHILL_TEST(AddsOne) { FOOTHILL_EXPECT(1 + 1 == 2); }
#pragma once

#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace foothill::testing {

inline std::vector<std::pair<const char*, void (*)()>>& Tests() {
  static std::vector<std::pair<const char*, void (*)()>> tests;
  return tests;
}

inline void Expect(bool holds, const char* condition, const char* file, int line) {
  if (!holds)
    throw std::logic_error(std::string(file) + ":" + std::to_string(line) + ": expected " + condition);
}

}  // namespace foothill::testing

#define FOOTHILL_TEST(Name)                                           \
  static void Name();                                                 \
  [[maybe_unused]] static const bool kHas##Name =                     \
      (::foothill::testing::Tests().emplace_back(#Name, Name), true); \
  static void Name()

// A false condition ends the test.
#define FOOTHILL_EXPECT(...) \
  ::foothill::testing::Expect(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

// The status is 1 if a test fails, or there is none.
int main() {  // NOLINT(misc-definitions-in-headers)
  const auto& tests = ::foothill::testing::Tests();
  size_t passed = 0;
  for (const auto& [name, test] : tests) {
    try {
      test();
      ++passed;
    } catch (const std::exception& error) {
      std::printf("FAILED %s: %s\n", name, error.what());
    }
  }
  std::printf("%zu of %zu tests passed\n", passed, tests.size());
  return !tests.empty() && passed == tests.size() ? 0 : 1;
}
