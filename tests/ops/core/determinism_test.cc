// A result depends on neither the number of threads nor the caller's floating-point mode.
#include <cfenv>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string_view>

#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_baddbmm.h"
#include "aclnnop/aclnn_layer_norm_backward.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_uniform.h"
#include "support/shell.h"
#include "support/tensor.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace test {
namespace {

std::string Digests() {
  std::string text;
  Random random(5);
  const auto input = [&](aclDataType dtype, const Dims& shape) {
    return Tensor::WithRandomLayout(random, dtype, shape).Fill([&] { return random.Ordinary(dtype); });
  };
  const auto digest = [&](const Tensor& out) {
    const std::vector<std::byte> bytes = out.storage->Download();
    text += std::to_string(
                std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()})) +
            " ";
  };
  for (const aclDataType dtype : {ACL_FLOAT, ACL_BF16}) {
    for (const auto& [m, n, k] :
         {std::tuple{211, 307, 601}, {1, 1001, 1777}, {1001, 3, 777}, {50, 47, 1500}}) {
      const Tensor out = input(dtype, {1, m, n});
      Must(RUN(InplaceBaddbmm, out, input(dtype, {1, m, k}), input(dtype, {1, k, n}), Scalar(0.3),
               Scalar(0.7), int8_t{0}));
      Must(RUN(InplaceAdd, out, input(dtype, {m, n}), Scalar(0.1)));
      digest(out);
    }
    const Tensor x = Tensor::Dense(dtype, {301, 400});
    const Tensor gradient = Tensor::Dense(dtype, x.shape);
    const Tensor statistic = input(ACL_FLOAT, {301, 1});
    const Tensor sums[] = {Tensor::Dense(ACL_FLOAT, {400}), Tensor::Dense(ACL_FLOAT, {400})};
    const bool all[] = {true, true, true};
    const std::shared_ptr<aclBoolArray> mask(aclCreateBoolArray(all, 3), aclDestroyBoolArray);
    Must(RUN(InplaceUniform, x, -1.0, 1.0, 42, 12));
    Must(RUN(LayerNormBackward, x, x, Ints({400}), statistic, statistic, nullptr, nullptr, mask.get(),
             gradient, sums[0], sums[1]));
    for (const Tensor& each : {x, gradient, sums[0], sums[1]}) digest(each);
  }
  return text;
}

// It runs itself again with other thread counts, since the setting is read once.
TEST(Determinism, AnyNumberOfThreadsGivesTheSameBits) {
  const std::string digests = Digests();
  if (const char* expected = std::getenv("EXPECTED_DIGESTS")) {
    EXPECT_EQ(digests, expected);
    return;
  }
  for (const char* threads : {"1", "2", "7"}) {
    const Outcome outcome = Shell("EXPECTED_DIGESTS='" + digests + "' FOOTHILL_THREADS=" + threads +
                                  " " EMULATOR " " + Quoted(std::filesystem::read_symlink("/proc/self/exe")) +
                                  " --gtest_filter=*.AnyNumberOfThreads*");
    EXPECT_EQ(outcome.status, 0) << outcome;
  }
}

uint64_t FloatControl() {
#if defined(__x86_64__)
  return _mm_getcsr() & ~0x3FU;
#else
  uint64_t control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  return control;
#endif
}

void FlushSubnormalsAndRoundUp() {
  std::fesetround(FE_UPWARD);
#if defined(__x86_64__)
  _mm_setcsr(_mm_getcsr() | 0x8040);
#else
  asm volatile("msr fpcr, %0" : : "r"(FloatControl() | (1U << 24)));
#endif
}

TEST(Determinism, TheCallersFloatModeIsIgnoredAndKept) {
  for (const int64_t count : {8, 3'000'000}) {
    const Tensor x = Tensor::Dense(ACL_FLOAT, {1}, {0x1.000002p0}).BroadcastTo({count});
    const Tensor out = Tensor::Dense(ACL_FLOAT, {count});
    const Scalar subnormal(0x1p-140, ACL_DOUBLE);
    std::fenv_t saved;
    std::fegetenv(&saved);
    FlushSubnormalsAndRoundUp();
    const uint64_t control = FloatControl();
    EXPECT_OK(RUN(Muls, x, subnormal, out));
    EXPECT_EQ(FloatControl(), control);
    std::fesetenv(&saved);
    EXPECT_TRUE(Holds(out, Values(count, 0x1p-140)));
  }
}

}  // namespace
}  // namespace test
