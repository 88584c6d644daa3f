// `foothill cc`, under each compiler.
#include <gtest/gtest.h>

#include <algorithm>

#include "cli/compiling.h"
#include "support/reference.h"

namespace test {
namespace {

using Compile = WithCompiler;
INSTANTIATE_TEST_SUITE_P(With, Compile, testing::Values(GCC, CLANG));

TEST_P(Compile, TheExamples) {
  for (const auto& [name, output] :
       {std::pair{
            "elementwise",
            "x / y, guarded: 2 -2 0 -0.25 1\n(x - y)^2: 9 36 81 25 0\nrelu((x + y) / 2): 4.5 0 4.5 0 5\n"},
        {"reduce", "sum of 1 to 1000: 500500\nmax: 1000\n"},
        {"matmul", "relu(x @ weights + bias): 14 15 0 0\n"},
        {"convolution", "sums of neighbours: 12 21 16 12 21 16\n"}}) {
    EXPECT_EQ(Run("foothill cc -O2 -Wall -Wextra -Werror " + Quoted(SOURCE_ROOT "/examples") + "/" + name +
                  ".cpp -o app && ./app")
                  .output,
              output);
  }
}

TEST_P(Compile, TheCubeExamplesAreRightAndClean) {
  for (const auto& [name, output] : {std::pair{"mmad_matmul", "43645 of 43645 values are right\n"},
                                     {"flash_attention", "32400 of 32400 values are right\n"}}) {
    const Outcome outcome = Run("foothill cc -O1 -Wall -Wextra -Werror " + Quoted(SOURCE_ROOT "/examples") +
                                "/" + name + ".cpp -o app && foothill check --strict -- ./app");
    EXPECT_TRUE(outcome.status == 0 && outcome.Says(output)) << outcome;
  }
}

TEST_P(Compile, TheQuirksOfRealKernels) {
  folder_.Write(
      "my kernels/launch.h",
      "\xEF\xBB\xBF// 启动 <<<\r\n#define LAUNCH(T) \\\r\n  show_##T<<<1, nullptr, nullptr>>>(NULL, 2)\r\n");
  folder_.Write("main.cpp", std::string(kPrelude) + R"(#include <algorithm>
#include <complex>
#include <iostream>
#include "launch.h"
using namespace AscendC;
using namespace std;
#undef __aicore__
#define __aicore__ [aicore]
inline __aicore__ int32_t DivCeil(int32_t, int32_t) { return -1; }
template <class A, class B> __aicore__ inline A AlignUp(A, B) { return -2; }
template <class T> __aicore__ inline T Max(T a, T) { return a; }
constexpr int BLOCK_SIZE = 32;
extern "C" __global__ __aicore__ void show_half(GM_ADDR x, half value) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  int64_t wide = BLOCK_SIZE, aicore = 0, table[] = {4};
  const tik2::DataCopyParams narrowed{1, wide, 0, 0};
  const int block_idx = table[aicore];
#if __CCE_AICORE__ == 220 && defined(__DAV_C220_VEC__)
  printf("%d %.1f %d %d %d %d %d %d\n", x == nullptr, value * 1.5f, narrowed.blockLen, DivCeil(wide, 2), AlignUp(1, 2U), Max(1, 2), min(5, 6), block_idx);
#endif
}
int main() {
  aclrtSetDevice(0);
  LAUNCH(half);
  return Finish();
}
)");
  EXPECT_EQ(Run("foothill cc -I 'my kernels' main.cpp && ./a.out").output, "1 3.0 32 -1 -2 1 5 4\n");
}

TEST_P(Compile, SeparateStepsSharedLibrariesAndDependencyFiles) {
  folder_.Write("size.h", "#define BLOCKS 2\n");
  folder_.Write("kernel.cce", std::string(kPrelude) + R"(#include "size.h"
__global__ __aicore__ void kernel() { printf("%d", int(AscendC::GetBlockIdx())); }
int Start() { aclrtSetDevice(0); kernel<<<BLOCKS, nullptr, nullptr>>>(); return Finish(); }
)");
  folder_.Write("more options", "-Werror 'main.CC'\r\n./libk.so\r\n");
  folder_.Write("main.CC", "int Start();\nint main() { return Start(); }\n");
  EXPECT_EQ(
      Run("foothill cc -Werror -fPIC -MMD -c kernel.cce && foothill cc -Werror -shared kernel.o -olibk.so && "
          "foothill cc '@more options' && ./a.out && cat kernel.d")
          .output,
      "01kernel.o: kernel.cce size.h\n");
}

TEST_P(Compile, TwoFilesOfKernelsMayHaveClassesOfOneName) {
  for (const std::string number : {"1", "2"}) {
    folder_.Write("v" + number + ".cpp",
                  "#define NUMBER " + number + "\n#define NAME(word) word##" + number + R"(
#include "kernel_operator.h"
inline int& Calls() { static int calls = 0; return calls; }
template <class T> __aicore__ T Number() { return NUMBER; }
class KernelAdd {
 public:
  __aicore__ inline void Process() { AscendC::printf("version %d.%d\n", NUMBER, Number<int>()); }
};
__global__ __aicore__ void NAME(add)() { KernelAdd().Process(); }
template <class T> T NAME(Launch)() { NAME(add)<<<1, nullptr, nullptr>>>(); return ++Calls(); }
template int NAME(Launch)<int>();
)");
  }
  folder_.Write("main.cpp", R"(#include <cstdio>
#include "acl/acl.h"
template <class T> T Launch1();
template <class T> T Launch2();
int main() {
  aclrtSetDevice(0);
  Launch1<int>();
  const int calls = Launch2<int>();
  aclrtSynchronizeStream(nullptr);
  std::printf("%d calls\n", calls);
})");
  for (const std::string build :
       {"-c v1.cpp && foothill cc v1.o v2.cpp", "-fvisibility=hidden v1.cpp v2.cpp"}) {
    const Outcome outcome = Run("foothill cc " + build + " main.cpp -o app && ./app");
    EXPECT_EQ(outcome.output, "version 1.1\nversion 2.2\n2 calls\n") << build;
  }
}

TEST_P(Compile, DiagnosticsAndFaultsKeepTheirLines) {
  const std::string launch =
      "__global__ void k(int n) {\n  ASSERT(n == 0);\n}\nint main() {\n  aclrtSetDevice(0);\n  k\n  <<<1,\n "
      "NULL,\n nullptr>>>(\n1);\n";
  folder_.Write("prelude.h", kPrelude);
  folder_.Write("bad name.cpp", "#include \"prelude.h\"\n" + launch + "  undeclared();\n}\n");
  const Outcome failed = Run("foothill cc 'bad name.cpp'");
  EXPECT_TRUE(failed.status == 1 && failed.Says("bad name.cpp:12:") && !failed.Says(".ii")) << failed;
  folder_.Write("fault.cpp", "#include \"prelude.h\"\n" + launch + "  return Finish();\n}\n");
  for (const std::string level : {"-O0", "-O2"}) {
    const Outcome faulted = Run("foothill cc " + level + " fault.cpp && ./a.out");
    EXPECT_TRUE(faulted.Says("k, launch 1") && faulted.Says("fault.cpp:3 in k")) << faulted;
  }
  EXPECT_TRUE(Run("foothill cc -g0 fault.cpp && ./a.out").Says("a.out+0x"));
  folder_.Write("open.cpp", "void f() {\n\n  k<<<1, 2>>(x);\n}\n");
  const Outcome malformed = Run("foothill cc open.cpp");
  EXPECT_TRUE(malformed.status == 1 && malformed.Says("open.cpp:3: error: <<< has no matching >>>"))
      << malformed;
}

TEST_P(Compile, ATypeThatAnInstructionLacksIsACompileError) {
  folder_.Write(
      "k.cpp",
      "#include \"kernel_operator.h\"\nvoid f(AscendC::LocalTensor<int32_t> x) { Div(x, x, x, 8); }\n");
  EXPECT_TRUE(Run("foothill cc -c k.cpp").Says("Div does not take this element type"));
}

TEST_P(Compile, WhatTheCubeUnitLacksIsACompileError) {
  folder_.Write("k.cpp", R"(#include "lib/matmul_intf.h"
using namespace AscendC;
using Words = MatmulType<TPosition::GM, CubeFormat::ND, int32_t>;
Matmul<Words, Words, Words> product;
void f(LocalTensor<half> a, LocalTensor<int32_t> c, GlobalTensor<bfloat16_t> out) {
  Mmad(c, a, a, MmadParams());
  Fixpipe(out, c, FixpipeParamsV220());
}
)");
  const Outcome outcome = Run("foothill cc -c k.cpp");
  for (const char* cause : {"must both be half", "Mmad ", "Fixpipe "})
    EXPECT_TRUE(outcome.Says(cause)) << outcome;
}

TEST_P(Compile, ConstantTestsOfTheCoreTypeFollowTheCore) {
  folder_.Write("main.cpp", std::string(kPrelude) + R"(#define ASCENDC_CUBE_ONLY
#include "lib/matmul_intf.h"
static_assert(g_coreType == AscendC::AIV);
__aicore__ void Speak() {
  if constexpr (g_coreType == AscendC::AIC) printf("c"); else printf("v");
}
__global__ __aicore__ void mixed() {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  Speak();
}
__global__ __aicore__ void cube_only() {
  REGIST_MATMUL_OBJ(nullptr, nullptr);
  Speak();
}
int main() {
  aclrtSetDevice(0);
  printf("%d", g_coreType);
  mixed<<<1, nullptr, nullptr>>>();
  cube_only<<<2, nullptr, nullptr>>>();
  return Finish();
}
)");
  EXPECT_EQ(Run("foothill cc main.cpp -o app && ./app").output, "2vvccc");
}

TEST_P(Compile, AProgramsOwnNamesMayComeFirst) {
  folder_.Write(
      "k.cpp",
      "enum class Reduction {};\nstruct Count {};\nint Function, Strided;\n#include \"kernel_operator.h\"\n");
  EXPECT_EQ(Run("foothill cc -c k.cpp").output, "");
}

TEST_P(Compile, AutoSyncIsOnUnlessAFlagTurnsItOff) {
  folder_.Write("main.cpp", std::string(kPrelude) + R"(__global__ __aicore__ void chain() {
  AscendC::TPipe pipe;
  AscendC::TBuf<> buffer;
  pipe.InitBuffer(buffer, 256);
  Duplicate(buffer.Get<float>(), 1.0f, 64);
  Exp(buffer.Get<float>(), buffer.Get<float>(), 64);
}
int main() { aclrtSetDevice(0); chain<<<1, nullptr, nullptr>>>(); return Finish(); }
)");
  const std::string check = " main.cpp && foothill check --strict -- ./a.out";
  EXPECT_EQ(Run("foothill cc --cce-auto-sync=off --cce-auto-sync" + check).status, 0);
  const Outcome off = Run("foothill cc --cce-auto-sync=off" + check);
  EXPECT_TRUE(off.status == 1 && off.Says("main.cpp:13: warning: ") && off.Says("[vector-race]")) << off;
  EXPECT_TRUE(Run("foothill cc --cce-auto-sync=no main.cpp").Says("must be on or off"));
}

TEST_P(Compile, CpuMode) {
  folder_.Write("main.cpp", R"(#include "tikicpulib.h"
extern "C" __global__ __aicore__ void fill(GM_ADDR x, int64_t offset) {
  AscendC::GlobalTensor<uint8_t> global;
  global.SetGlobalBuffer(x);
  global.SetValue(block_idx + offset, 'a' + block_idx);
}
#ifdef __CCE_KT_TEST__
int main() {
  auto* x = static_cast<uint8_t*>(AscendC::GmAlloc(3));
  AscendC::SetKernelMode(KernelMode::AIV_MODE);
  ICPU_RUN_KF(fill, 3, x, 0);
  fprintf(stderr, "%.3s\n", x);
  ICPU_RUN_KF(fill, 3, x, 100);
  AscendC::GmFree(x);
}
#endif
)");
  const Outcome outcome = Run("foothill cc -DASCENDC_CPU_DEBUG main.cpp && ./a.out");
  EXPECT_TRUE(outcome.status == 1 && outcome.Says("abc\nfoothill: fill: block 0 of 3, SetValue at ") &&
              outcome.Says("main.cpp:5"))
      << outcome;
}

// Random launches among text that only looks like one. Each prints its number, and each line of the source
// asserts that it is still that line.
TEST_P(Compile, FuzzedLaunches) {
  using Choices = std::vector<std::string>;
  const Choices kernels = {"plain",
                           "::plain",
                           "ns :: inner",
                           "deduced",
                           "sized<3>",
                           "sized<(2 > 1)>",
                           "sized<1 << 2>",
                           "typed<Box<Box<int>>>",
                           "Box<int>::member",
                           "Box<Box<int>>::template pick<char>",
                           "(*pointer)",
                           "table[1 > 0]",
                           "holder.kernel",
                           "(&holder)->kernel",
                           "Choose(1)",
                           "Choose((2))",
                           "owner->kernel",
                           "(*owner).kernel",
                           "ALIAS"};
  const Choices grids = {"1",
                         "(4 >> 2)",
                         "8 >> 3",
                         "One<Box<Box<int>>>()",
                         "table[0] != nullptr ? 1 : 2",
                         "[] { return 1; }()",
                         "sizeof(\">>>(\") - 4",
                         "1'000 / 1'000"};
  const Choices rests = {"", ", nullptr", ", NULL, nullptr", ", 0, Null<Box<Box<int>>>()"};
  const Choices gaps = {"", "", " ", "\n", "\r\n\n\n\n\n\n\n\n\n\n", " /* <<< \" */ ", " // >>>( '\n"};
  const Choices leads = {"", "if (pointer == nullptr) {} else ", "for (int i = 0; i < 1; ++i) ",
                         "if (1 < 2) ", "(void)0, "};
  const Choices decoys = {R"x("k<<<1>>>(2)")x", R"x("\"<<<\\")x", "R\"y(a\")\" k<<<1>>>(\n)y\"",
                          R"x(u8R"(<<<)")x", "('\"' == '<' ? \"\" : \"<<<\")"};
  const Choices decoy_outputs = {"k<<<1>>>(2)", "\"<<<\\", "a\")\" k<<<1>>>(\n", "<<<", "<<<"};
  std::string source = std::string(kPrelude) + R"(#include <memory>
__global__ void plain(int n) { printf("%d ", n); }
namespace ns { __global__ void inner(int n) { plain(n); } }
template <class T> __global__ void deduced(T n) { plain(n); }
template <int> __global__ void sized(int n) { plain(n); }
template <class> __global__ void typed(int n) { plain(n); }
template <class T> struct Box;
template <class T> void operator<<(Box<T>, int) {}
template <class T> struct Box {
  friend void operator<<<>(Box, int);
  static void member(int n) { plain(n); }
  template <class> static void pick(int n) { plain(n); }
};
template <class> int One() { return 1; }
template <class> void* Null() { return nullptr; }
auto Choose(int) { return plain; }
#define ALIAS ns::inner
#define WRAP(...) __VA_ARGS__
int main() {
  aclrtSetDevice(0);
  void (*pointer)(int) = plain;
  void (*table[])(int) = {plain, plain};
  struct { void (*kernel)(int); } holder = {plain};
  const auto owner = std::make_unique<decltype(holder)>(holder);
)";
  std::string expected;
  Random random(7);
  for (int number = 0; number < 120; ++number) {
    std::string launch = random.Pick(leads);
    for (const std::string& part :
         {random.Pick(kernels), std::string("<<<"), random.Pick(grids), random.Pick(rests),
          std::string(">>>"), "(" + std::to_string(number), std::string(")")}) {
      launch += part + random.Pick(gaps);
    }
    const int64_t decoy = random.Between(0, std::ssize(decoys) - 1);
    source += (random.OneIn(3) ? "WRAP(" + launch + ")" : launch) + "; Finish(); fputs(" + decoys[decoy] +
              ", stdout);\n";
    // clang's own preprocessor miscounts the lines of a raw string, until a gap makes it write a line marker.
    if (decoy_outputs[decoy].ends_with('\n')) source += std::string(10, '\n');
    source +=
        "static_assert(__builtin_LINE() == " + std::to_string(std::ranges::count(source, '\n') + 1) + ");\n";
    expected += std::to_string(number) + " " + decoy_outputs[decoy];
  }
  folder_.Write("fuzz.cpp", source + "}\n");
  EXPECT_EQ(Run("foothill cc -w fuzz.cpp && ./a.out").output, expected);
}

TEST(Rewriter, SurvivesRandomText) {
  const ScratchFolder folder;
  const std::vector<std::string> pieces = {
      "<<<",      ">>>",      "<",     ">", "(",  ")", "[", "]",         "{",
      "}",        "::",       "k",     ".", "->", ";", ",", "template",  "__global__",
      "[aicore]", "operator", "\"a\"", "1", "\n", " ", "=", "k<<<1>>>()"};
  Random random(3);
  for (int file = 0; file < 150; ++file) {
    std::string text;
    for (int64_t count = random.Between(1, 12); count > 0; --count) text += random.Pick(pieces);
    folder.Write("junk.cpp", text);
    const Outcome outcome =
        folder.Run(Quoted(TOOLKIT_ROOT "/bin/foothill") + " cc --launchers=out/k.h -fsyntax-only junk.cpp");
    ASSERT_LE(outcome.status, 1) << text << outcome;
  }
}

TEST(Sanitizers, FindARawOverrunInAKernel) {
  const ScratchFolder folder;
  folder.Write("main.cpp", std::string(kPrelude) + R"(
__global__ void kernel(GM_ADDR x, int at) { AscendC::SyncAll(); ASSERT(at >= 0); x[at + block_idx] = 1; }
int main(int, char** arguments) {
  void* x = nullptr;
  aclrtSetDevice(0);
  aclrtMalloc(&x, 32, ACL_MEM_MALLOC_HUGE_FIRST);
  kernel<<<4, nullptr, nullptr>>>(static_cast<GM_ADDR>(x), atoi(arguments[1]));
  return Finish();
}
)");
  ASSERT_EQ(folder
                .Run("FOOTHILL_CXX=" GCC " " + Quoted(TOOLKIT_ROOT "/bin/foothill") +
                     " cc -g -fsanitize=address,undefined main.cpp")
                .status,
            0);
  const std::string program = "$(setarch -R true 2>/dev/null && echo setarch -R) ./a.out ";
  EXPECT_EQ(folder.Run(program + "0").output, "");
  const Outcome faulted = folder.Run(program + "-1");
  EXPECT_TRUE(faulted.Says("at >= 0 is false") && !faulted.Says("Sanitizer") && !faulted.Says("ASan"))
      << faulted;
  const Outcome overrun = folder.Run(program + "64");
  EXPECT_TRUE(overrun.Says("AddressSanitizer") && overrun.Says("main.cpp:9")) << overrun;
}

}  // namespace
}  // namespace test
