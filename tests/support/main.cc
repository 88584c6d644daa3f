#include <gtest/gtest.h>

#include <cstdio>
#include <string>

#include "acl/acl.h"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (aclInit(nullptr) != ACL_SUCCESS || aclrtSetDevice(0) != ACL_SUCCESS) {
    const std::string cause = aclGetRecentErrMsg();
    std::fprintf(stderr, "%s\n", cause.c_str());
    // CTest shows 77 as skipped: this CPU lacks the instruction set that the run is for.
    return cause.find("FOOTHILL_ISA") != std::string::npos ? 77 : 1;
  }
  const int status = RUN_ALL_TESTS();
  return testing::UnitTest::GetInstance()->test_to_run_count() > 0 ? status : 1;
}
