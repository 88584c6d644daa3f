// `foothill trace` and FOOTHILL_TRACE.
#include <gtest/gtest.h>

#include <csignal>

#include "checking.h"

namespace test {
namespace {

using nlohmann::json;

struct Traced : Outcome {
  json events;

  std::vector<json> Named(const std::string& name, const std::string& phase) const {
    std::vector<json> found;
    for (const json& event : events) {
      if (event.at("name") == name && event.at("ph") == phase) found.push_back(event);
    }
    return found;
  }
};

Traced Trace(const std::string& arguments) {
  const ScratchFolder folder;
  const Outcome outcome = folder.Run(kFoothill + " trace -o 'time line.json' -- " + kCases + " " + arguments);
  return {outcome, json::parse(TextOf(folder.path() / "time line.json"))};
}

TEST(Trace, ShowsCallsAndWorkOnItsStream) {
  const Traced traced = Trace("SecondStreamWithoutWait fixed");
  EXPECT_EQ(traced.status, 0);
  EXPECT_EQ(traced.events.at(0).at("args").at("version"), 1);
  EXPECT_EQ(traced.Named("aclrtCreateStream", "X").size(), 2U);
  const json begin = traced.Named("aclnnExp", "B").at(0);
  const json end = traced.Named("aclnnExp", "E").at(0);
  EXPECT_EQ(begin.at("args").at("details"), "self float32[64], out float32[64]");
  EXPECT_EQ(begin.at("tid"), end.at("tid"));
  EXPECT_LE(begin.at("ts"), end.at("ts"));
  const std::vector<json> tracks = traced.Named("thread_name", "M");
  ASSERT_EQ(tracks.size(), 2U);
  EXPECT_EQ(tracks[1].at("tid"), begin.at("tid"));
  EXPECT_EQ(tracks[1].at("args").at("name"), "stream 2");
  EXPECT_TRUE(traced.Says("Times are this CPU's") && traced.Says("\naclnnInplaceExp ")) << traced;
}

TEST(Trace, ShowsBlocksAndWhatAKernelMoves) {
  const Traced traced = Trace("SharesRoundedUp fixed");
  EXPECT_EQ(traced.Named("SharesRoundedUpKernel block", "X").size(), 4U);
  const json totals = traced.Named("SharesRoundedUpKernel", "E").at(0).at("args");
  EXPECT_EQ(totals.at("blocks"), 4);
  EXPECT_EQ(totals.at("peak_ub_bytes"), 256);
  EXPECT_EQ(totals.at("bytes_in"), 0);
  EXPECT_EQ(totals.at("bytes_out"), 4 * 80);
  EXPECT_TRUE(traced.Says("256 bytes      0 bytes    320 bytes")) << traced;
}

TEST(Trace, ShowsWhyACallFailed) {
  const json call = Trace("NoSuchDevice").Named("aclrtSetDevice", "X").at(1);
  EXPECT_TRUE(call.at("args").at("failure").get<std::string>().starts_with("107001: ")) << call;
}

TEST(Trace, OpensAfterACrash) {
  for (const auto& [name, signal] :
       {std::pair("Crashes", SIGSEGV), {"IsKilled", SIGKILL}, {"Hangs", SIGTERM}}) {
    const Traced traced = Trace(name);
    EXPECT_EQ(traced.status, 128 + signal);
    EXPECT_EQ(traced.Named("aclrtMemcpy", "X").size(), 1U);
  }
}

TEST(Trace, HasEveryProcess) { EXPECT_EQ(Trace("Forks").Named("process_name", "M").size(), 4U); }

TEST(Trace, NamesStayText) {
  const ScratchFolder folder;
  const std::string name = Quoted("./a\"b\\c\n测试\xFF");
  ASSERT_EQ(
      folder.Run("ln -s " + kCases + " " + name + " && " + kFoothill + " trace -o t -- " + name + " Repeats")
          .status,
      0);
  EXPECT_EQ(json::parse(TextOf(folder.path() / "t")).at(1).at("args").at("name"),
            "a\"b\\c\n测试\uFFFD (times are the CPU's)");
}

TEST(Trace, TheVariablePrintsALinePerCall) {
  const Outcome outcome = Shell("FOOTHILL_TRACE=1 " + kCases + " ShapesThatDiffer");
  EXPECT_TRUE(outcome.Says("] aclrtMalloc(256 bytes at 0x")) << outcome;
  EXPECT_TRUE(outcome.Says("] aclnnExpGetWorkspaceSize(self float32[64], out float32[32]) ")) << outcome;
  EXPECT_TRUE(outcome.Says(" us, failed with 161002: ")) << outcome;
  // aclInit, aclrtSetDevice, three allocations, a fill, two tensors made and destroyed, the operator, and a
  // sync.
  EXPECT_EQ(std::ranges::count(outcome.output, '\n'), 12) << outcome;
}

}  // namespace
}  // namespace test
