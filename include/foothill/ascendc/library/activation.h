// Activations, and the gated units that are made of them.
#pragma once

#include "call.h"

namespace foothill::abi {

template <class T>
void ActivateRun(const char* name, Activation activation, float beta, const AscendC::LocalTensor<T>& dst,
                 const AscendC::LocalTensor<T>& src, uint32_t count, const Scratch* scratch) {
  static_assert(kIsFloat<T>, "the activations take half or float");
  Activate(name, activation, beta, RowOf(dst, count), RowOf(src, count), nullptr, scratch);
}

// Float can be worked on in dst, so only the narrow types need scratch.
template <class T>
void Gate(const char* name, Activation activation, float beta, const AscendC::LocalTensor<T>& dst,
          const AscendC::LocalTensor<T>& factor, const AscendC::LocalTensor<T>& src, uint32_t count,
          const Scratch& scratch) {
  static_assert(kIsOneOf<T, half, bfloat16_t, float>, "the gated units take half, bfloat16_t or float");
  const Table factors = RowOf(factor, count);
  Activate(name, activation, beta, RowOf(dst, count), RowOf(src, count), &factors,
           sizeof(T) == 2 ? &scratch : nullptr);
}

}  // namespace foothill::abi

namespace AscendC {

// src * sigmoid(src)
template <class T, bool kReuseSource = false>
void Silu(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  ::foothill::abi::ActivateRun("Silu", ::foothill::abi::Activation::kSwish, 1, dst, src, count, nullptr);
}

// src * sigmoid(beta * src)
template <class T, bool kReuseSource = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count,
           ::foothill::abi::Exactly<T> beta) {
  ::foothill::abi::ActivateRun("Swish", ::foothill::abi::Activation::kSwish, beta, dst, src, count, nullptr);
}

// src * sigmoid(1.702 * src)
FOOTHILL_WITH_SCRATCH((template <class T, bool... kOptions>), FasterGelu,
                      (const LocalTensor<T>& dst, const LocalTensor<T>& src), (, uint32_t count),
                      abi::ActivateRun("FasterGelu", abi::Activation::kSwish, 1.702F, dst, src, count,
                                       &scratch))

// src * (0.5 + sign(src) * (0.5 - 0.1444 * (min(0.7071 * |src|, 1.769) - 1.769)^2))
FOOTHILL_WITH_SCRATCH((template <class T, bool... kOptions>), FasterGeluV2,
                      (const LocalTensor<T>& dst, const LocalTensor<T>& src), (, uint32_t count),
                      abi::ActivateRun("FasterGeluV2", abi::Activation::kPolynomialGelu, 0, dst, src, count,
                                       &scratch))

// src0 times the activation of src1: Swish, the tanh form of GELU, and ReLU.
FOOTHILL_WITH_SCRATCH((template <class T, bool kReuseSource = false>), SwiGLU,
                      (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                       float beta),
                      (, uint32_t count),
                      abi::Gate("SwiGLU", abi::Activation::kSwish, beta, dst, src0, src1, count, scratch))
FOOTHILL_WITH_SCRATCH(
    (template <class T, bool kReuseSource = false>), SwiGLU,
    (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, float beta), (),
    abi::Gate("SwiGLU", abi::Activation::kSwish, beta, dst, src0, src1, src0.GetSize(), scratch))
FOOTHILL_WITH_SCRATCH((template <class T, bool kReuseSource = false>), GeGLU,
                      (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1),
                      (, uint32_t count),
                      abi::Gate("GeGLU", abi::Activation::kGelu, 0, dst, src0, src1, count, scratch))
FOOTHILL_WITH_SCRATCH((template <class T, bool kReuseSource = false>), GeGLU,
                      (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1), (),
                      abi::Gate("GeGLU", abi::Activation::kGelu, 0, dst, src0, src1, src0.GetSize(), scratch))
FOOTHILL_WITH_SCRATCH((template <class T, bool kReuseSource = false>), ReGlu,
                      (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1),
                      (, uint32_t count),
                      abi::Gate("ReGlu", abi::Activation::kRelu, 0, dst, src0, src1, count, scratch))
FOOTHILL_WITH_SCRATCH((template <class T, bool kReuseSource = false>), ReGlu,
                      (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1), (),
                      abi::Gate("ReGlu", abi::Activation::kRelu, 0, dst, src0, src1, src0.GetSize(), scratch))

}  // namespace AscendC
