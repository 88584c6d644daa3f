// Rounds of operators that share something with a handle, which may be destroyed while they are queued.
#include <array>

#include "aclnnop/aclnn_masked_select.h"
#include "soak/floats.h"
#include "soak/rounds.h"

// Clients of libasdsip bring their own declarations.
extern "C" {
int asdFftCreate(void** handle);
int asdFftMakePlan1D(void* handle, int64_t size, int type, int direction, int64_t batch, int axis);
int asdFftSetStream(void* handle, aclrtStream stream);
int asdFftExecC2C(void* handle, const aclTensor* input, const aclTensor* output);
int asdFftDestroy(void* handle);
}

namespace soak {

// The size of the result depends on data, and goes back to the descriptor.
void SelectByMask(Random& random) {
  const int64_t kept = AnyMagnitude(random, 17);
  const int64_t count = 4 * kept;
  const Floats x(count, [](int64_t at) { return at; });
  const Floats mask(kept, 0);
  const Floats out(count, -1);
  const auto stream = NewStream();
  std::vector<uint8_t> every_fourth(count);
  for (int64_t at = 0; at < count; at += 4) every_fourth[at] = 1;
  Check(aclrtMemcpy(mask.data(), count, every_fourth.data(), count, ACL_MEMCPY_HOST_TO_DEVICE));
  auto result = out.Describe({count});
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  SometimesOccupy(stream.get(), random);
  Check(aclnnMaskedSelectGetWorkspaceSize(x.Describe({count}).get(), mask.Describe({count}, ACL_BOOL).get(),
                                          AsOutput(result), &size, &executor));
  Check(aclnnMaskedSelect(nullptr, 0, executor, stream.get()));
  if (random() % 2 == 0) result = nullptr;
  out.Expect("a selected element", [&](int64_t at) { return at < kept ? 4 * at : -1; }, stream.get());
  if (!result) return;
  int64_t* extents = nullptr;
  uint64_t rank = 0;
  Check(aclGetViewShape(result.get(), &extents, &rank));
  const std::unique_ptr<int64_t[]> shape(extents);
  ExpectEqual("the size of a selection", static_cast<double>(shape[0]), static_cast<double>(kept));
}

// The spectrum of an impulse is flat.
void TransformRows(Random& random) {
  constexpr int kComplexToComplex = 16;
  constexpr int kForward = 16;
  constexpr int kAlongRows = 16;
  const int64_t rows = AnyMagnitude(random, 6);
  const int64_t length = AnyMagnitude(random, 10);
  const Floats x(2 * rows * length,
                 [&](int64_t at) { return at % (2 * length) < 2 ? 1 + at / (2 * length) : 0; });
  const Floats out(2 * rows * length, -1);
  const auto stream = NewStream();
  const std::array operands = {x.Describe({rows, length}, ACL_COMPLEX64),
                               out.Describe({rows, length}, ACL_COMPLEX64)};
  SometimesOccupy(stream.get(), random);
  auto plan = Made(asdFftCreate, asdFftDestroy);
  Check(asdFftMakePlan1D(plan.get(), length, kComplexToComplex, kForward, rows, kAlongRows));
  Check(asdFftSetStream(plan.get(), stream.get()));
  Check(asdFftExecC2C(plan.get(), operands[0].get(), operands[1].get()));
  plan = nullptr;
  out.Expect("a Fourier coefficient", [&](int64_t at) { return 1 + at / (2 * length); }, stream.get());
}

}  // namespace soak
