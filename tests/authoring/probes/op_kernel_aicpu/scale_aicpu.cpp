#include "cpu_kernel.h"

namespace aicpu {

// y = x * factor, in double.
class ScaleKernel : public CpuKernel {
  uint32_t Compute(CpuKernelContext& context) override {
    const int64_t factor = context.GetAttr("factor")->GetInt();
    if (factor < 0) {
      KERNEL_LOG_ERROR("the factor is negative");
      return KERNEL_STATUS_PARAM_INVALID;
    }
    const auto* x = static_cast<const double*>(context.Input(0)->GetData());
    auto* y = static_cast<double*>(context.Output(0)->GetData());
    for (int64_t at = 0; at < context.Input(0)->GetTensorShape()->NumElements(); ++at)
      y[at] = x[at] * static_cast<double>(factor);
    return KERNEL_STATUS_OK;
  }
};

REGISTER_CPU_KERNEL("Scale", ScaleKernel);

}  // namespace aicpu
