// A folder in which `foothill cc` runs with one of the compilers.
#pragma once

#include <gtest/gtest.h>

#include "support/shell.h"

namespace test {

inline constexpr const char* kPrelude = R"(#include "kernel_operator.h"
#include "acl/acl.h"
int Finish() {
  const int status = aclrtSynchronizeStream(nullptr);
  printf("%s", aclGetRecentErrMsg());
  return status != 0;
}
)";

class WithCompiler : public testing::TestWithParam<const char*> {
 protected:
  Outcome Run(const std::string& commands) const {
    return folder_.Run("unset LD_LIBRARY_PATH; export FOOTHILL_THREADS=1 FOOTHILL_CXX=" + Quoted(GetParam()) +
                       " PATH=" + Quoted(TOOLKIT_ROOT "/bin") + ":\"$PATH\"; " + commands);
  }

  ScratchFolder folder_;
};

}  // namespace test
