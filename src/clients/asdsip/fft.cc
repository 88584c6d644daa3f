// libasdsip: the Fourier transforms of one axis that torch_npu takes from the vendor's signal library.
//
// The wheel sets a plan's stream on the caller's thread, and executes the plan later, from its task queue. By
// then it may have set another stream, or destroyed the plan. So each stream that is set waits for its own
// execution, and a plan lasts until none is waiting.
#include <algorithm>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "ops/core/operator.h"
#include "ops/fft/fourier_step.h"
#include "runtime/device.h"

using namespace foothill;

namespace {

enum FftType : int { kComplexToComplex = 0x10, kComplexToReal, kRealToComplex };
enum FftDirection : int { kForward = 0x10, kBackward };
constexpr int kAlongRows = 0x10;

struct FftShape {
  int64_t length = 0;  // until the plan is made
  int64_t batch = 0;
  int type = 0;
  bool is_inverse = false;
};

class FftPlans {
 public:
  void* Create() {
    const std::lock_guard lock(mutex_);
    plans_[++last_handle_];
    return reinterpret_cast<void*>(last_handle_);
  }

  void Make(void* handle, const FftShape& shape) {
    const std::lock_guard lock(mutex_);
    Find(handle).shape = shape;
  }

  void SetStream(void* handle, aclrtStream stream) {
    const int device = StreamOf(stream).device();
    const std::lock_guard lock(mutex_);
    Find(handle).waiting.push_back({device, stream});
  }

  // Each device has a queue of its own, so only the executions of one are in order.
  std::pair<FftShape, aclrtStream> TakeExecution(void* handle) {
    const int device = StreamOf(nullptr).device();
    const std::lock_guard lock(mutex_);
    FftPlan& plan = Find(handle);
    const auto next = std::ranges::find(plan.waiting, device, &Waiting::device);
    if (next != plan.waiting.end()) {
      plan.stream = next->stream;
      plan.waiting.erase(next);
    }
    const std::pair result(plan.shape, plan.stream);
    if (plan.is_destroyed && plan.waiting.empty()) plans_.erase(reinterpret_cast<uintptr_t>(handle));
    return result;
  }

  void Destroy(void* handle) {
    const std::lock_guard lock(mutex_);
    FftPlan& plan = Find(handle);
    plan.is_destroyed = true;
    if (plan.waiting.empty()) plans_.erase(reinterpret_cast<uintptr_t>(handle));
  }

 private:
  struct Waiting {
    int device;
    aclrtStream stream;
  };

  struct FftPlan {
    FftShape shape;
    std::deque<Waiting> waiting;
    aclrtStream stream = nullptr;  // of the last execution
    bool is_destroyed = false;
  };

  FftPlan& Find(void* handle) {
    const auto found = plans_.find(reinterpret_cast<uintptr_t>(handle));
    if (found == plans_.end()) Fail(ACL_ERROR_INVALID_PARAM, "handle is no plan, or has been destroyed");
    return found->second;
  }

  ForkSafeMutex mutex_;
  uintptr_t last_handle_ = 0;
  std::unordered_map<uintptr_t, FftPlan> plans_;
};

void PlanFft(Planner& planner, const FftShape& fft, const Tensor& in, const Tensor& out) {
  const auto check = [&](const Tensor& tensor, bool is_real, bool is_halved) {
    planner.CheckDType(tensor.name, tensor.dtype, is_real ? kFourierTypes - kComplexTypes : kComplexTypes);
    const int64_t extent = is_halved ? fft.length / 2 + 1 : fft.length;
    // Of a spectrum that is longer, the rest is not read.
    const bool may_be_longer = is_halved && &tensor == &in;
    if (tensor.rank() != 2 || tensor.shape()[0] != fft.batch ||
        (may_be_longer ? tensor.shape()[1] < extent : tensor.shape()[1] != extent)) {
      Refuse("{} has shape {}, but the plan needs shape [{}, {}]", tensor.name, tensor.shape(), fft.batch,
             extent);
    }
    return tensor.Sliced(1, 0, extent).WithUnitAxis(0);
  };
  const Tensor rows = check(in, fft.type == kRealToComplex, fft.type == kComplexToReal);
  PlanFourier(
      planner, check(out, fft.type == kComplexToReal, fft.type == kRealToComplex), rows, nullptr,
      {.length = fft.length, .is_inverse = fft.is_inverse, .is_hermitian = fft.type == kComplexToReal});
}

constexpr OperatorInfo FftInfo(const char* name) { return {name, name, {"", kFourierTypes, ""}, {}}; }

int ExecuteFft(const OperatorInfo& info, FftType type, void* handle, const aclTensor* input,
               const aclTensor* output) {
  aclOpExecutor* executor = nullptr;
  aclrtStream stream = nullptr;
  const aclError status = ApiCall(info.name, [&] {
    FftShape fft;
    std::tie(fft, stream) = Immortal<FftPlans>().TakeExecution(handle);
    if (fft.type != type) Refuse("the plan was not made for this type of transform");
    Planner planner(info);
    const Tensor in = parameter::Input::Take(planner, "input", NotNull(input, "input"));
    const Tensor out = planner.TakeTensor(NotNull(output, "output"), {"output"}, /*is_input=*/false,
                                          /*is_output=*/true, kFourierTypes);
    PlanFft(planner, fft, in, out);
    executor = planner.Release();
  });
  return executor != nullptr ? RunExecutor(info.name, executor, stream) : status;
}

constexpr OperatorInfo kC2C = FftInfo("asdFftExecC2C");
constexpr OperatorInfo kC2R = FftInfo("asdFftExecC2R");
constexpr OperatorInfo kR2C = FftInfo("asdFftExecR2C");

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int asdFftCreate(void** handle) {
  return ApiCall(__func__, [&] {
    NotNull(handle, "handle");
    *handle = Immortal<FftPlans>().Create();
  });
}

int asdFftMakePlan1D(void* handle, int64_t fftSize, int fftType, int direction, int64_t batchSize,
                     int dimType) {
  return ApiCall(__func__, [&] {
    CheckFourierLength("fftSize", fftSize);
    if (fftType < kComplexToComplex || fftType > kRealToComplex)
      Refuse("fftType is {}, but must be from 16 to 18", fftType);
    if (direction != kForward && direction != kBackward)
      Refuse("direction is {}, but must be 16 or 17", direction);
    if (dimType != kAlongRows) Refuse("dimType is {}, but must be 16, for transforms along rows", dimType);
    Immortal<FftPlans>().Make(handle, {fftSize, batchSize, fftType, direction == kBackward});
  });
}

int asdFftGetWorkspaceSize(void* /*handle*/, size_t* size) {
  return ApiCall(__func__, [&] { *NotNull(size, "size") = 0; });
}

int asdFftSetWorkspace(void* /*handle*/, void* /*workspace*/) { return ACL_SUCCESS; }

int asdFftSetStream(void* handle, aclrtStream stream) {
  return ApiCall(__func__, [&] { Immortal<FftPlans>().SetStream(handle, stream); });
}

int asdFftExecC2C(void* handle, const aclTensor* input, const aclTensor* output) {
  return ExecuteFft(kC2C, kComplexToComplex, handle, input, output);
}

int asdFftExecC2R(void* handle, const aclTensor* input, const aclTensor* output) {
  return ExecuteFft(kC2R, kComplexToReal, handle, input, output);
}

int asdFftExecR2C(void* handle, const aclTensor* input, const aclTensor* output) {
  return ExecuteFft(kR2C, kRealToComplex, handle, input, output);
}

// The wheel calls it only before it destroys a plan, and queued work needs nothing of one.
int asdFftSynchronize(void* /*handle*/) { return ACL_SUCCESS; }

int asdFftDestroy(void* handle) {
  return ApiCall(__func__, [&] { Immortal<FftPlans>().Destroy(handle); });
}

}  // extern "C"
#pragma GCC visibility pop
