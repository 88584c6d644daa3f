#include "soak/verdict.h"

#include <unistd.h>

#include <cstdio>
#include <new>
#include <stdexcept>

#include "acl/acl.h"

namespace soak {

void Die(const std::string& why) {
  std::fprintf(stderr, "soak: %s\n", why.c_str());
  _exit(1);
}

std::string ErrorText() {
  const FailingAllocation none(0);
  const char* text = aclGetRecentErrMsg();
  return text != nullptr ? text : "";
}

void Check(int status) {
  if (status == ACL_SUCCESS) return;
  const FailingAllocation none(0);
  const std::string text = ErrorText();
  if (status == ACL_ERROR_BAD_ALLOC || text.find("out of memory") != std::string::npos ||
      text.find("bad_alloc") != std::string::npos)
    throw std::bad_alloc();
  throw std::runtime_error(text);
}

void ExpectEqual(const char* what, double value, double expected) {
  if (value == expected) return;
  const FailingAllocation none(0);
  Die(std::string(what) + " is " + std::to_string(value) + ", not " + std::to_string(expected));
}

}  // namespace soak
