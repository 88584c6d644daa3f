// Expectations for tests, with any test framework. One that does not hold throws, which ends the test.
//
//   FOOTHILL_EXPECT(tiling.block_dim > 1);
//   FOOTHILL_EXPECT_EQ(tiling.block_dim, 8);
//   FOOTHILL_EXPECT_NEAR(out.Values<float>(), expected, /*relative=*/1e-5, /*absolute=*/1e-8);
//
// The last two take two numbers, two containers of numbers, or two strings.
#pragma once

#include <cmath>
#include <iomanip>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace foothill::testing {

[[noreturn]] inline void FailExpectation(const char* file, int line, const std::string& text) {
  throw std::logic_error(std::string(file) + ":" + std::to_string(line) + ": " + text);
}

inline void Expect(bool holds, const char* condition, const char* file, int line) {
  if (!holds) FailExpectation(file, line, std::string("expected ") + condition);
}

class Comparison {
 public:
  Comparison(const char* name, const char* file, int line) : name_(name), file_(file), line_(line) {}

  // |actual - expected| may be up to absolute + relative * |expected|. NaN equals NaN.
  template <class Actual, class Expected>
  void operator()(const Actual& actual, const Expected& expected, double relative = 0,
                  double absolute = 0) const {
    const auto differs = [&](const auto& a, const auto& b) {
      const long double x = Exact(a);
      const long double y = Exact(b);
      if (x == y || (std::isnan(x) && std::isnan(y))) return false;
      return !std::isfinite(x) || !std::isfinite(y) ||
             !(std::abs(x - y) <= absolute + relative * std::abs(y));
    };
    std::ostringstream text;
    if constexpr (std::is_convertible_v<const Actual&, std::string_view>) {
      if (std::string_view(actual) == expected) return;
      text << name_ << " is " << std::quoted(actual) << ", but should be " << std::quoted(expected);
    } else if constexpr (std::is_convertible_v<const Actual&, long double> || std::is_enum_v<Actual>) {
      if (!differs(actual, expected)) return;
      text << name_ << " is " << Text(actual) << ", but should be " << Text(expected);
    } else {
      const size_t size = std::size(actual);
      if (size != std::size(expected)) {
        text << name_ << " has " << size << " elements, but should have " << std::size(expected);
        FailExpectation(file_, line_, text.str());
      }
      size_t wrong = 0;
      for (size_t index = 0; index < size; ++index) {
        if (differs(actual[index], expected[index]) && wrong++ == 0)
          text << name_ << "[" << index << "] is " << Text(actual[index]) << ", but should be "
               << Text(expected[index]);
      }
      if (wrong == 0) return;
      text << "; " << wrong << " of " << size << " elements differ";
    }
    if (relative != 0 || absolute != 0)
      text << " (tolerance: relative " << relative << ", absolute " << absolute << ")";
    FailExpectation(file_, line_, text.str());
  }

  template <class Actual, class Expected>
  void Near(const Actual& actual, const Expected& expected, double relative, double absolute) const {
    (*this)(actual, expected, relative, absolute);
  }

 private:
  // A long double holds any integer of 64 bits.
  template <class T>
  static long double Exact(const T& number) {
    return static_cast<long double>(number);
  }

  // With enough digits to tell any two values of the type apart.
  template <class T>
  static std::string Text(const T& number) {
    std::ostringstream text;
    const bool is_whole = std::abs(Exact(number)) < 1e20L && Exact(number) == std::trunc(Exact(number));
    const int digits = is_whole ? 20 : sizeof(T) <= 2 ? 6 : sizeof(T) <= 4 ? 9 : 17;
    text << std::setprecision(digits) << Exact(number);
    return text.str();
  }

  const char* name_;
  const char* file_;
  int line_;
};

}  // namespace foothill::testing

#define FOOTHILL_EXPECT(...) \
  ::foothill::testing::Expect(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define FOOTHILL_EXPECT_EQ(actual, ...) \
  ::foothill::testing::Comparison(#actual, __FILE__, __LINE__)(actual, __VA_ARGS__)
#define FOOTHILL_EXPECT_NEAR(actual, ...) \
  ::foothill::testing::Comparison(#actual, __FILE__, __LINE__).Near(actual, __VA_ARGS__)
