// How a round ends early. Only a lack of memory is allowed, since the soak brings that about.
#pragma once

#include <cstdint>
#include <random>
#include <string>

#include "support/heap/failing_heap.h"

namespace soak {

using Random = std::mt19937_64;
using test::FailingAllocation;

// From 1 to 2^bits, with each magnitude as likely as any other.
inline int64_t AnyMagnitude(Random& random, int bits) {
  const uint64_t limit = uint64_t{1} << random() % (bits + 1);
  return static_cast<int64_t>(1 + random() % limit);
}

// For a FailingAllocation: 0 in half of the draws.
inline int AnyFailure(Random& random) {
  return random() % 2 == 0 ? 0 : static_cast<int>(AnyMagnitude(random, 9));
}

// Ends the process, with status 1.
[[noreturn]] void Die(const std::string& why);

// Takes this thread's error text.
std::string ErrorText();

// Throws std::bad_alloc if that is what the call met, and else std::runtime_error, for any failure.
void Check(int status);

// Dies unless the two are equal.
void ExpectEqual(const char* what, double value, double expected);

}  // namespace soak
