// Assertions on status codes and error text.
#pragma once

#include <gtest/gtest.h>

#include <stdexcept>
#include <string>

#include "acl/acl.h"

namespace test {

inline testing::AssertionResult Succeeded(aclError status) {
  if (status == ACL_SUCCESS) return testing::AssertionSuccess();
  return testing::AssertionFailure() << aclGetRecentErrMsg();
}

inline testing::AssertionResult Failed(aclError status, aclError expected, const std::string& cause) {
  const std::string text = aclGetRecentErrMsg();
  if (status == expected && text.find(cause) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "expected " << expected << " and \"" << cause << "\", got " << status
                                     << " and \"" << text << "\"";
}

// For set-up: a failure ends the test.
inline void Must(aclError status) {
  if (status != ACL_SUCCESS) throw std::runtime_error(aclGetRecentErrMsg());
}

}  // namespace test

#define EXPECT_OK(call) EXPECT_TRUE(::test::Succeeded(call))
#define ASSERT_OK(call) ASSERT_TRUE(::test::Succeeded(call))
#define EXPECT_FAILS(call, code, cause) EXPECT_TRUE(::test::Failed((call), (code), (cause)))
