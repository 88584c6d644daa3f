// The library's element-wise maths.
#pragma once

#include "../arithmetic.h"

namespace foothill::abi {

template <class T>
Operand OperandOf(const AscendC::LocalTensor<T>& tensor) {
  return Strided(tensor);
}

template <class T>
Operand OperandOf(const T& scalar) {
  return Repeating(scalar);
}

// The count of a library call that gives none.
template <class T>
int32_t SizeOfBoth(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src) {
  return static_cast<int32_t>(dst.GetSize() < src.GetSize() ? dst.GetSize() : src.GetSize());
}

}  // namespace foothill::abi

namespace AscendC {

// Library functions take an optional scratch tensor, which is not touched here, and an optional count. Their
// further template arguments trade precision or sources for speed on a device, and change nothing here.
#define FOOTHILL_LIBRARY(Name)                                                                             \
  template <class T, bool... kOptions>                                                                     \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {                        \
    namespace abi = ::foothill::abi;                                                                       \
    FOOTHILL_TAKES(Name, kIsFloat);                                                                        \
    abi::Apply(#Name, abi::Function::k##Name, abi::Count(static_cast<int32_t>(count)), abi::Strided(dst),  \
               abi::Strided(src));                                                                         \
  }                                                                                                        \
  template <class T, bool... kOptions>                                                                     \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& /*scratch*/, \
            uint32_t count) {                                                                              \
    AscendC::Name(dst, src, count);                                                                        \
  }                                                                                                        \
  template <class T, bool... kOptions>                                                                     \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                          \
            const LocalTensor<uint8_t>& /*scratch*/ = {}) {                                                \
    AscendC::Name(dst, src, ::foothill::abi::SizeOfBoth(dst, src));                                        \
  }
FOOTHILL_LIBRARY(Sin)
FOOTHILL_LIBRARY(Cos)
FOOTHILL_LIBRARY(Atan)
FOOTHILL_LIBRARY(Log)
FOOTHILL_LIBRARY(Tanh)
FOOTHILL_LIBRARY(Sigmoid)
FOOTHILL_LIBRARY(Erf)
FOOTHILL_LIBRARY(Gelu)
FOOTHILL_LIBRARY(Sign)
FOOTHILL_LIBRARY(Round)
FOOTHILL_LIBRARY(Ceil)
FOOTHILL_LIBRARY(Floor)
FOOTHILL_LIBRARY(Trunc)
FOOTHILL_LIBRARY(Tan)
FOOTHILL_LIBRARY(Asin)
FOOTHILL_LIBRARY(Acos)
FOOTHILL_LIBRARY(Sinh)
FOOTHILL_LIBRARY(Cosh)
FOOTHILL_LIBRARY(Asinh)
FOOTHILL_LIBRARY(Acosh)
FOOTHILL_LIBRARY(Atanh)
FOOTHILL_LIBRARY(Erfc)
FOOTHILL_LIBRARY(Log2)
FOOTHILL_LIBRARY(Log10)
FOOTHILL_LIBRARY(Frac)
#undef FOOTHILL_LIBRARY

// The library's form, whose series is as exact as the instruction is here.
template <class T, uint8_t kTaylorTerms, bool kReuseSource = false>
void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& /*scratch*/,
         uint32_t count) {
  AscendC::Exp<T, true>(dst, src, static_cast<int32_t>(count));
}
template <class T, uint8_t kTaylorTerms, bool kReuseSource>
void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  AscendC::Exp<T, true>(dst, src, static_cast<int32_t>(count));
}

template <class T, bool kReuseSource = false>
void Xor(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
         const LocalTensor<uint8_t>& /*scratch*/, uint32_t count) {
  AscendC::Xor(dst, src0, src1, static_cast<int32_t>(count));
}

template <class T, bool kReuseSource = false>
void Xor(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
         const LocalTensor<uint8_t>& /*scratch*/ = {}) {
  AscendC::Xor(dst, src0, src1, ::foothill::abi::SizeOfBoth(dst, src0));
}

// A function of two operands, of which one may be a scalar.
#define FOOTHILL_LIBRARY_PAIR(Name, First, Second)                                                    \
  template <class T, bool kReuseSource = false>                                                       \
  void Name(const LocalTensor<T>& dst, const First<T>& src0, const Second<T>& src1, uint32_t count) { \
    namespace abi = ::foothill::abi;                                                                  \
    FOOTHILL_TAKES(Name, kIsFloat);                                                                   \
    abi::ApplyToPair(#Name, abi::Function::k##Name, abi::Count(static_cast<int32_t>(count)),          \
                     abi::Strided(dst), abi::OperandOf(src0), abi::OperandOf(src1));                  \
  }                                                                                                   \
  template <class T, bool kReuseSource = false>                                                       \
  void Name(const LocalTensor<T>& dst, const First<T>& src0, const Second<T>& src1,                   \
            const LocalTensor<uint8_t>& /*scratch*/, uint32_t count) {                                \
    AscendC::Name(dst, src0, src1, count);                                                            \
  }                                                                                                   \
  template <class T, bool kReuseSource = false>                                                       \
  void Name(const LocalTensor<T>& dst, const First<T>& src0, const Second<T>& src1,                   \
            const LocalTensor<uint8_t>& /*scratch*/ = {}) {                                           \
    AscendC::Name(dst, src0, src1, dst.GetSize());                                                    \
  }
FOOTHILL_LIBRARY_PAIR(Power, LocalTensor, LocalTensor)
FOOTHILL_LIBRARY_PAIR(Power, LocalTensor, ::foothill::abi::Exactly)
FOOTHILL_LIBRARY_PAIR(Power, ::foothill::abi::Exactly, LocalTensor)
// The result has the sign of src0.
FOOTHILL_LIBRARY_PAIR(Fmod, LocalTensor, LocalTensor)
#undef FOOTHILL_LIBRARY_PAIR

#define FOOTHILL_CLAMP(Name, kFunction)                                                                    \
  template <class T, bool kReuseSource = false>                                                            \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ::foothill::abi::Exactly<T> limit,       \
            uint32_t count) {                                                                              \
    namespace abi = ::foothill::abi;                                                                       \
    FOOTHILL_TAKES(Name, kIsArithmetic);                                                                   \
    abi::ApplyToPair(#Name, abi::Function::kFunction, abi::Count(static_cast<int32_t>(count)),             \
                     abi::Strided(dst), abi::Strided(src), abi::Repeating(limit));                         \
  }                                                                                                        \
  template <class T, bool kReuseSource = false>                                                            \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& /*scratch*/, \
            ::foothill::abi::Exactly<T> limit, uint32_t count) {                                           \
    AscendC::Name(dst, src, limit, count);                                                                 \
  }
FOOTHILL_CLAMP(ClampMin, kMax)
FOOTHILL_CLAMP(ClampMax, kMin)
#undef FOOTHILL_CLAMP

}  // namespace AscendC
