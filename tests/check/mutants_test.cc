// The templates and examples are clean, and stop being so when any one sync is taken out.
#include <gtest/gtest.h>

#include <fstream>
#include <regex>

#include "checking.h"

namespace test {
namespace {

namespace fs = std::filesystem;

// Every functor that has a sync, on enough tiles to use each buffer twice.
constexpr const char* kTemplateUser = R"(
#include "device_array.h"
#include "foothill/templates/convolution.h"
#include "foothill/templates/cube_tiling.h"
#include "foothill/templates/matmul.h"
#include "foothill/templates/reduce.h"
using namespace foothill;
__global__ __aicore__ void DivideWithNoRoom(GM_ADDR x, GM_ADDR y, GM_ADDR z) {
  ElementwiseKernel<int32_t, 2, 32768>().Run({x, y}, z, 64, DivOp());
}
int main() {
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  const uint64_t length = 80001;
  const std::vector<float> zeros(length);
  const DeviceArray x(zeros), y(zeros), z(zeros), total({0}), workspace(zeros);
  BinaryKernel<float><<<2, nullptr, nullptr>>>(x.data(), y.data(), z.data(), length, GuardedDivOp());
  BinaryKernel<int32_t><<<2, nullptr, nullptr>>>(x.data(), y.data(), z.data(), length, DivOp());
  DivideWithNoRoom<<<1, nullptr, nullptr>>>(x.data(), y.data(), z.data());
  BinaryKernel<float><<<2, nullptr, nullptr>>>(x.data(), y.data(), z.data(), length, Fuse(AddOp(), ReluOp()));
  ReduceKernel<half><<<3, nullptr, nullptr>>>(x.data(), total.data(), workspace.data(), length, SumOf());
  const platform_ascendc::PlatformAscendC platform(nullptr);
  const auto dtype = matmul_tiling::DataType::DT_FLOAT16;
  const FusedMatmulShape product = {4, 70, 130, 8, 0, 0, 1};
  const TCubeTiling tiling = TileFusedMatmul(platform, {100, 70, 130, 8}, dtype).tiling;
  FusedMatmulKernel<half, 1><<<1, nullptr, nullptr>>>(x.data(), y.data(), nullptr, z.data(), nullptr, product, tiling, ReluOp());
  FusedMatmulKernel<half, 2><<<1, nullptr, nullptr>>>(x.data(), y.data(), y.data(), z.data(), nullptr, product, tiling, AddOp());
  FusedMatmulKernel<float, 1><<<1, nullptr, nullptr>>>(x.data(), y.data(), nullptr, z.data(), nullptr, FusedMatmulShape{1, 4, 4, 0}, tiling, ReluOp());
  ConvolutionShape image = {1, 2, 3, {20, 3, 1, 1}, {20, 3, 1, 1}};
  const CubeLaunch launch = TileConvolution(platform, image, dtype);
  const DeviceArray patches(std::vector<float>(launch.workspace_bytes / 4));
  ConvolutionKernel<half><<<1, nullptr, nullptr>>>(x.data(), y.data(), nullptr, z.data(), patches.data(), image, launch.tiling);
  total.Print("sum");
}
)";

// SyncAll is taken to be a barrier between pipes too, so one just before it is a precaution, and not needed.
bool IsBeforeSyncAll(std::istream& source) {
  const auto position = source.tellg();
  std::string next;
  std::getline(source, next);
  source.seekg(position);
  return next.ends_with("SyncAll();");
}

// A copy of some sources in which the variable MUTANT chooses a sync to leave out.
class Mutants : public testing::Test {
 protected:
  void Copy(const fs::path& from, const fs::path& to) {
    static const std::regex sync(
        R"(^ *(AscendC::(PipeBarrier|SyncAll|SetFlag|WaitFlag)|\w+\(aclrtSynchronize|\S+\.(EnQue|FreeTensor)\())");
    if (fs::is_directory(SOURCE_ROOT / from)) {
      for (const auto& entry : fs::directory_iterator(SOURCE_ROOT / from))
        Copy(from / entry.path().filename(), to / entry.path().filename());
      return;
    }
    std::ifstream source(SOURCE_ROOT / from);
    const size_t before = syncs_.size();
    std::string text;
    for (std::string line; std::getline(source, line); text += line + "\n") {
      if (!std::regex_search(line, sync) || IsBeforeSyncAll(source)) continue;
      syncs_.push_back(from.string() + ":" + std::to_string(std::ranges::count(text, '\n') + 1) + line);
      line = "if (atoi(getenv(\"MUTANT\")) != " + std::to_string(syncs_.size()) + ") {" + line + "}";
    }
    folder_.Write(to, (syncs_.size() > before ? "#include <stdlib.h>\n" : "") + text);
  }

  void Build(const std::string& arguments) {
    const Outcome built = folder_.Run(kFoothill + " " + arguments);
    ASSERT_EQ(built.status, 0) << built;
  }

  void ExpectEachCaught(size_t count) {
    ASSERT_EQ(syncs_.size(), count);
    for (size_t mutant = 0; mutant <= syncs_.size(); ++mutant) {
      const Checked checked = Check(folder_, "./program", "--strict", "MUTANT=" + std::to_string(mutant));
      if (mutant == 0) {
        EXPECT_TRUE(checked.status == 0 && checked.report.at("unchecked").empty()) << checked;
      } else {
        EXPECT_FALSE(checked.findings().empty()) << "nothing misses " << syncs_[mutant - 1];
      }
    }
  }

  void ExpectEachCaughtInPackage(const fs::path& project, const std::string& example, size_t count) {
    Copy(project, project.filename());
    Build("build -q --cce-auto-sync=off --flags=-O0 -o out " + project.filename().string());
    Build("cc -Iout/op_api/include " + (project.filename() / "examples" / example).string() +
          " -Lout/op_api/lib -lcust_opapi '-Wl,-rpath,$ORIGIN/out/op_api/lib' -o program");
    ExpectEachCaught(count);
  }

  ScratchFolder folder_;
  std::vector<std::string> syncs_;
};

TEST_F(Mutants, OfTheTemplates) {
  Copy("include/foothill/templates", "changed/foothill/templates");
  Copy("examples/device_array.h", "device_array.h");
  folder_.Write("user.cpp", kTemplateUser);
  Build("cc --cce-auto-sync=off -iquote changed user.cpp -o program");
  ExpectEachCaught(31);
}

TEST_F(Mutants, OfTheKernelExamples) {
  Copy("examples/device_array.h", "device_array.h");
  for (const std::string name : {"reduce.cpp", "matmul.cpp", "convolution.cpp"}) {
    Copy("examples/" + name, name);
    Build("cc " + name + " -o program");
    ExpectEachCaught(1);
  }
  Copy("examples/elementwise.cpp", "elementwise.cpp");
  Build("cc --cce-auto-sync=off elementwise.cpp -o program");
  ExpectEachCaught(2);
}

TEST_F(Mutants, OfTheHostExamples) {
  for (const std::string name : {"ones_like.cc", "baddbmm.c"}) {
    syncs_.clear();
    Copy("examples/" + name, name);
    Build("cc " + name + " -o program");
    ExpectEachCaught(1);
  }
}

TEST_F(Mutants, OfTheStarterOperator) {
  ExpectEachCaughtInPackage("share/foothill/starter_op", "starter_op_example.cpp", 2);
}

TEST_F(Mutants, OfOnesLike) {
  ExpectEachCaughtInPackage("examples/ones_like_op", "ones_like_example.cpp", 3);
}

}  // namespace
}  // namespace test
