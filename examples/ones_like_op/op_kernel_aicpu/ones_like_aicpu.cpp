// OnesLike for the dtypes that the vector cores lack.
#include <complex>
#include <cstring>

#include "cpu_kernel.h"

namespace aicpu {
namespace {

// A caller's tensor need not be aligned for its type.
template <class T>
uint32_t FillWithOnes(const Tensor& y) {
  const T one(1);
  auto* bytes = static_cast<char*>(y.GetData());
  for (int64_t index = 0, count = y.NumElements(); index < count; ++index)
    std::memcpy(bytes + index * sizeof(T), &one, sizeof(T));
  return KERNEL_STATUS_OK;
}

class OnesLikeCpuKernel : public CpuKernel {
 public:
  uint32_t Compute(CpuKernelContext& context) override {
    const Tensor& y = *context.Output(0);
    switch (y.GetDataType()) {
      case DT_BOOL:
        return FillWithOnes<bool>(y);
      case DT_INT16:
      case DT_UINT16:
        return FillWithOnes<uint16_t>(y);
      case DT_INT64:
        return FillWithOnes<int64_t>(y);
      case DT_DOUBLE:
        return FillWithOnes<double>(y);
      case DT_COMPLEX64:
        return FillWithOnes<std::complex<float>>(y);
      case DT_COMPLEX128:
        return FillWithOnes<std::complex<double>>(y);
      default:
        KERNEL_LOG_ERROR("dtype %d is not supported", y.GetDataType());
        return KERNEL_STATUS_PARAM_INVALID;
    }
  }
};

REGISTER_CPU_KERNEL("OnesLike", OnesLikeCpuKernel);

}  // namespace
}  // namespace aicpu
