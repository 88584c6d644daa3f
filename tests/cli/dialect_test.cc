// What a device's compiler accepts and does beyond standard C++, under each compiler.
#include "cli/compiling.h"

namespace test {
namespace {

using Dialect = WithCompiler;
INSTANTIATE_TEST_SUITE_P(With, Dialect, testing::Values(GCC, CLANG));

TEST_P(Dialect, WhatOnlyADevicesCompilerAccepts) {
  folder_.Write("sizes.h", "struct Sizes { uint32_t count; };\n");
  folder_.Write("main.cpp", std::string("#include \"sizes.h\"\n") + kPrelude + R"(
#include "basic_api/kernel_operator_intf.h"
#include "kernel_tiling/kernel_tiling.h"
#include "lib/activation/softmax.h"
int vadd = 7;
enum { NoQuant = 8 };
template <class T> struct Kernel {
  void Run(Sizes sizes) {
    ASSERT(GetBlockNum() != 0 && "no using declaration");
    ASSERT(never_declared > 0);
    this->count = sizes.count ASSERT(sizes.count == 0);
    AscendC::LocalTensor<float> tile(AscendC::TPosition::VECCALC, 64, 8);
    AscendC::LocalTensor<half> other;
    Duplicate<float>(tile, 1.5f, 8);
    if constexpr (sizeof(int) == 1) { Add(tile, tile, other, (this->count + 1) / 2); }
    const __bf16 narrow = AscendC::ToBfloat16(*(__ubuf__ float*)64);
    printf("%u %d %d %.1f\n", count, vadd, NoQuant, AscendC::ToFloat(narrow));
  }
  uint32_t count;
};
__global__ __aicore__ void kernel(GM_ADDR, Sizes sizes) { Kernel<float>().Run(sizes); }
int main() {
  aclrtSetDevice(0);
  void* untyped = nullptr;
  kernel<<<1, nullptr, nullptr>>>(untyped, Sizes{3});
  return Finish();
}
)");
  const Outcome outcome = Run("foothill cc main.cpp && ./a.out");
  for (const char* part : {"3 7 8 1.5\n", "main.cpp:18: warning: never_declared is not declared",
                           "main.cpp:19: warning: no semicolon"})
    EXPECT_TRUE(outcome.status == 0 && outcome.Says(part)) << part << outcome;
}

TEST_P(Dialect, OrdinaryCodeKeepsItsMeaning) {
  folder_.Write("foothill/ascendc/main.cpp", std::string(kPrelude) + R"(
static int vmin = 1, vmax = 2;
typedef enum { PAD_NONE = 3 } Padding;
namespace util { using float16_t = short; constexpr int VALUE_INDEX = 4; }
using namespace util;
const int Min = 0, Max = 5;
int scale = 0;  // __DAV_C220_CUBE__ is only mentioned
namespace cube { void Process() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1); printf("%d", scale); } }
__global__ __aicore__ void product() { cube::Process(); }
void LoadData(const char*) {}
float mad(float a) { return a; }
struct Vector {
  void LoadData() { AscendC::TBuf<> unused; }
  void Process() { LoadData(); const float product = mad(7); printf("%g", product); }
};
__global__ __aicore__ void plain(int* absent) {
  Vector().Process();
  assert(absent == nullptr, "it is %d", *absent);
  ASSERT((__ubuf__ float*)nullptr == nullptr && (__ubuf__ float*)NULL == nullptr);
  constexpr int kKey{1};
  KERNEL_TASK_TYPE(kKey, KERNEL_TYPE_AIV_ONLY);
  if (AscendC::GetBlockIdx() == 0) [[unlikely]] ASSERT(vmin > vmax);
}
int main(int count, char**) {
  aclrtSetDevice(0);
  const float16_t one = Max < count ? Min : 1;
  printf("%d%d%d%d", one, vmax, PAD_NONE, VALUE_INDEX);
  scale = 6;
  product<<<1, nullptr, nullptr>>>();
  plain<<<1, nullptr, nullptr>>>({});
  return Finish();
}
)");
  const Outcome outcome =
      Run("foothill cc -w --device-rules=off foothill/ascendc/main.cpp && ./a.out 2>/dev/null");
  EXPECT_TRUE(outcome.output.starts_with("1234667aclrt") && outcome.Says("vmin > vmax is false")) << outcome;
}

TEST_P(Dialect, AssertTakesAMessage) {
  folder_.Write("main.cpp", std::string(kPrelude) + R"(__global__ __aicore__ void kernel(int n) {
  assert(n > 0);
  AscendC::assert(n > 1, "n is %d", n);
}
int main() { aclrtSetDevice(0); kernel<<<1, nullptr, nullptr>>>(1); return Finish(); }
)");
  const Outcome outcome = Run("foothill cc main.cpp && ./a.out");
  EXPECT_TRUE(outcome.status == 1 && outcome.Says("n > 1 is false: n is 1") && outcome.Says("main.cpp:10"))
      << outcome;
}

TEST_P(Dialect, AKernelsCoresFollowFromItsInstructions) {
  // Apart, since a kernel that asks for its kind of core gets both.
  folder_.Write("speak.cpp",
                "#include \"kernel_operator.h\"\nvoid Speak() { printf(ASCEND_IS_AIC ? \"c\" : \"v\"); }\n");
  folder_.Write("main.cpp", std::string(kPrelude) + R"(using namespace AscendC;
__aicore__ void Speak();
void OnCube(bool runs) { if (runs) Mmad(LocalTensor<float>(), LocalTensor<half>(), LocalTensor<half>(), MmadParams()); }
void OnVector(bool runs) { if (runs) Duplicate(TBuf<>().Get<float>(), 0.0f, 8); }
__global__ __aicore__ void vector_only() { OnVector(false); Speak(); }
__global__ __aicore__ void cube_only() { OnCube(false); Speak(); }
__global__ __aicore__ void both() { OnCube(false); OnVector(false); Speak(); }
__global__ __aicore__ void declared_late() { Speak(); KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1); }
int main() {
  aclrtSetDevice(0);
  for (auto kernel : {vector_only, cube_only, both, declared_late}) {
    kernel<<<1, nullptr, nullptr>>>();
    if (Finish()) return 1;
    printf(" ");
  }
}
)");
  EXPECT_EQ(Run("foothill cc --device-rules=off main.cpp speak.cpp && ./a.out").output, "v c vvc vc ");
}

TEST_P(Dialect, EachKindOfCoreGetsItsOwnBuild) {
  folder_.Write("算子/cube only.h", "#define SIZE 4\n");
  folder_.Write("算子/kernel.cpp", std::string(kPrelude) + R"(
#ifdef __DAV_C220_CUBE__
#include "cube only.h"
struct Half { char name[SIZE] = "c"; };
#else
struct Half { int more = 0; char name[2] = "v"; };
#endif
struct Counted { Counted() { printf("made "); } } counted;
__aicore__ inline void Speak(int n) { printf("%s%d", Half().name, n); }
template <int kN> __global__ __aicore__ void sized() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1); Speak(kN); }
namespace ns { __global__ __aicore__ void cube(int n) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY); Speak(n); } }
extern "C" __global__ __aicore__ void mixed(int n) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2); Speak(n); }
constexpr auto kCube = KERNEL_TYPE_AIC_ONLY;
template <> __global__ __aicore__ void sized<4>() { KERNEL_TASK_TYPE_DEFAULT(kCube); Speak(4); }
namespace ns { __global__ __aicore__ auto cube(int n, int m) -> void { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY); Speak(n + m); } }
template <class T, std::enable_if_t<sizeof(T) == 4, int> = 0>
__global__ __aicore__ void chosen(T n) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY); Speak(n); }
int main() {
  aclrtSetDevice(0);
  mixed<<<1, nullptr, nullptr>>>(1);
  sized<2><<<1, nullptr, nullptr>>>();
  ns::cube<<<2, nullptr, nullptr>>>(3);
  sized<4><<<1, nullptr, nullptr>>>();
  ns::cube<<<1, nullptr, nullptr>>>(2, 3);
  chosen<<<1, nullptr, nullptr>>>(6);
  return Finish();
}
)");
  const std::string expected = "made v1v1c1v2c2c3c3c4c5c6";
  EXPECT_EQ(Run("foothill cc -O2 -P 算子/kernel.cpp && ./a.out").output, expected);
  EXPECT_EQ(
      Run("foothill cc -MMD -c 算子/kernel.cpp && foothill cc kernel.o && ./a.out && grep -c 'cube. only' "
          "kernel.d")
          .output,
      expected + "1\n");
  EXPECT_TRUE(Run("cd 算子 && foothill cc -S -x c++ - < kernel.cpp").Says("once for each kind of core"));
}

}  // namespace
}  // namespace test
