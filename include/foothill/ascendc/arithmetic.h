// Element-wise vector instructions, and the library functions of the same shape.
#pragma once

#include "vector.h"

namespace foothill::abi {

inline void ApplyToPair(const char* name, Function function, const Lanes& lanes, const Operand& dst,
                        const Operand& first, const Operand& second) {
  Apply(name, function, lanes, dst, first, &second);
}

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

// `a + b` on whole tensors. Nothing happens until it is assigned to a tensor, whose size gives the count.
template <class T, Function kFunction>
struct Pending {
  void AssignTo(const AscendC::LocalTensor<T>& dst) const {
    static_assert(kFunction == Function::kDiv                                 ? kIsFloat<T>
                  : kFunction == Function::kAnd || kFunction == Function::kOr ? kIsIntegerLane<T>
                                                                              : kIsArithmetic<T>,
                  "the operator does not take this element type");
    ApplyToPair(name, kFunction, Count(static_cast<int32_t>(dst.GetSize())), Strided(dst), Strided(first),
                Strided(second));
  }

  const char* name;
  AscendC::LocalTensor<T> first;
  AscendC::LocalTensor<T> second;
};

}  // namespace foothill::abi

namespace AscendC {

#define FOOTHILL_BINARY(Name, kTakes)                                                          \
  template <class T, bool kIsSetMask = true>                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
            int32_t count) {                                                                   \
    namespace abi = ::foothill::abi;                                                           \
    FOOTHILL_TAKES(Name, kTakes);                                                              \
    abi::ApplyToPair(#Name, abi::Function::k##Name, abi::Count(count), abi::Strided(dst),      \
                     abi::Strided(src0), abi::Strided(src1));                                  \
  }                                                                                            \
  template <class T, bool kIsSetMask = true>                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
            ::foothill::abi::Mask mask, uint8_t repeat, const BinaryRepeatParams& params) {    \
    namespace abi = ::foothill::abi;                                                           \
    FOOTHILL_TAKES(Name, kTakes);                                                              \
    abi::ApplyToPair(#Name, abi::Function::k##Name, mask.Repeated<kIsSetMask>(repeat),         \
                     abi::Strided(dst, params.dstBlkStride, params.dstRepStride),              \
                     abi::Strided(src0, params.src0BlkStride, params.src0RepStride),           \
                     abi::Strided(src1, params.src1BlkStride, params.src1RepStride));          \
  }
FOOTHILL_BINARY(Add, kIsArithmetic)
FOOTHILL_BINARY(Sub, kIsArithmetic)
FOOTHILL_BINARY(Mul, kIsArithmetic)
FOOTHILL_BINARY(Div, kIsFloat)
FOOTHILL_BINARY(Max, kIsArithmetic)
FOOTHILL_BINARY(Min, kIsArithmetic)
FOOTHILL_BINARY(And, kIsIntegerLane)
FOOTHILL_BINARY(Or, kIsIntegerLane)
FOOTHILL_BINARY(Xor, kIsIntegerLane)
FOOTHILL_BINARY(AddRelu, kIsArithmetic)
// dst += src0 * src1
FOOTHILL_BINARY(MulAddDst, kIsFloat)
#undef FOOTHILL_BINARY

// For the bits that Compare makes. The count is in bytes.
#define FOOTHILL_ON_BYTES(Name)                                                           \
  inline void Name(const LocalTensor<uint8_t>& dst, const LocalTensor<uint8_t>& src0,     \
                   const LocalTensor<uint8_t>& src1, int32_t count) {                     \
    namespace abi = ::foothill::abi;                                                      \
    abi::ApplyToPair(#Name, abi::Function::k##Name, abi::Count(count), abi::Strided(dst), \
                     abi::Strided(src0), abi::Strided(src1));                             \
  }
FOOTHILL_ON_BYTES(And)
FOOTHILL_ON_BYTES(Or)
#undef FOOTHILL_ON_BYTES

#define FOOTHILL_WHOLE_TENSORS(sign, kFunction)                                                              \
  template <class T>                                                                                         \
  ::foothill::abi::Pending<T, ::foothill::abi::Function::kFunction> operator sign(const LocalTensor<T>& a,   \
                                                                                  const LocalTensor<T>& b) { \
    return {"operator" #sign, a, b};                                                                         \
  }
FOOTHILL_WHOLE_TENSORS(+, kAdd)
FOOTHILL_WHOLE_TENSORS(-, kSub)
FOOTHILL_WHOLE_TENSORS(*, kMul)
FOOTHILL_WHOLE_TENSORS(/, kDiv)
FOOTHILL_WHOLE_TENSORS(&, kAnd)
FOOTHILL_WHOLE_TENSORS(|, kOr)
#undef FOOTHILL_WHOLE_TENSORS

#define FOOTHILL_WITH_SCALAR(Name, kFunction, kTakes)                                                      \
  template <class T, bool kIsSetMask = true>                                                               \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ::foothill::abi::Exactly<T> scalar,      \
            int32_t count) {                                                                               \
    namespace abi = ::foothill::abi;                                                                       \
    FOOTHILL_TAKES(Name, kTakes);                                                                          \
    abi::ApplyToPair(#Name, abi::Function::kFunction, abi::Count(count), abi::Strided(dst),                \
                     abi::Strided(src), abi::Repeating(scalar));                                           \
  }                                                                                                        \
  template <class T, bool kIsSetMask = true>                                                               \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ::foothill::abi::Exactly<T> scalar,      \
            ::foothill::abi::Mask mask, uint8_t repeat, const UnaryRepeatParams& params) {                 \
    namespace abi = ::foothill::abi;                                                                       \
    FOOTHILL_TAKES(Name, kTakes);                                                                          \
    abi::ApplyToPair(#Name, abi::Function::kFunction, mask.Repeated<kIsSetMask>(repeat),                   \
                     abi::Strided(dst, params.dstBlkStride, params.dstRepStride),                          \
                     abi::Strided(src, params.srcBlkStride, params.srcRepStride), abi::Repeating(scalar)); \
  }
FOOTHILL_WITH_SCALAR(Adds, kAdd, kIsArithmetic)
FOOTHILL_WITH_SCALAR(Muls, kMul, kIsArithmetic)
FOOTHILL_WITH_SCALAR(Maxs, kMax, kIsArithmetic)
FOOTHILL_WITH_SCALAR(Mins, kMin, kIsArithmetic)
FOOTHILL_WITH_SCALAR(LeakyRelu, kLeakyRelu, kIsFloat)
FOOTHILL_WITH_SCALAR(ShiftLeft, kShiftLeft, kIsIntegerLane)
FOOTHILL_WITH_SCALAR(ShiftRight, kShiftRight, kIsIntegerLane)
#undef FOOTHILL_WITH_SCALAR

#define FOOTHILL_UNARY(Name, kFunction, kTakes)                                                           \
  template <class T, bool kIsSetMask = true>                                                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) {                        \
    namespace abi = ::foothill::abi;                                                                      \
    FOOTHILL_TAKES(Name, kTakes);                                                                         \
    abi::Apply(#Name, abi::Function::kFunction, abi::Count(count), abi::Strided(dst), abi::Strided(src)); \
  }                                                                                                       \
  template <class T, bool kIsSetMask = true>                                                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ::foothill::abi::Mask mask,             \
            uint8_t repeat, const UnaryRepeatParams& params) {                                            \
    namespace abi = ::foothill::abi;                                                                      \
    FOOTHILL_TAKES(Name, kTakes);                                                                         \
    abi::Apply(#Name, abi::Function::kFunction, mask.Repeated<kIsSetMask>(repeat),                        \
               abi::Strided(dst, params.dstBlkStride, params.dstRepStride),                               \
               abi::Strided(src, params.srcBlkStride, params.srcRepStride));                              \
  }
FOOTHILL_UNARY(Abs, kAbs, kIsArithmetic)
FOOTHILL_UNARY(Relu, kRelu, kIsArithmetic)
FOOTHILL_UNARY(Not, kNot, kIsIntegerLane)
FOOTHILL_UNARY(Exp, kExp, kIsFloat)
FOOTHILL_UNARY(Ln, kLog, kIsFloat)
FOOTHILL_UNARY(Sqrt, kSqrt, kIsFloat)
FOOTHILL_UNARY(Rsqrt, kRsqrt, kIsFloat)
FOOTHILL_UNARY(Reciprocal, kReciprocal, kIsFloat)
#undef FOOTHILL_UNARY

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
#undef FOOTHILL_LIBRARY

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

// dst += scalar * src. A float dst may have a half src.
template <class T, class U, bool kIsSetMask = true>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, ::foothill::abi::Exactly<U> scalar,
          int32_t count) {
  namespace abi = ::foothill::abi;
  static_assert(abi::kIsFloat<T> && abi::kIsOneOf<U, T, half>, "Axpy does not take these element types");
  abi::ApplyToPair("Axpy", abi::Function::kAxpy, abi::Count(count), abi::Strided(dst), abi::Strided(src),
                   abi::Repeating(scalar));
}

template <class T, class U, bool kIsSetMask = true>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, ::foothill::abi::Exactly<U> scalar,
          ::foothill::abi::Mask mask, uint8_t repeat, const UnaryRepeatParams& params) {
  namespace abi = ::foothill::abi;
  static_assert(abi::kIsFloat<T> && abi::kIsOneOf<U, T, half>, "Axpy does not take these element types");
  abi::ApplyToPair("Axpy", abi::Function::kAxpy, mask.Repeated<kIsSetMask>(repeat),
                   abi::Strided(dst, params.dstBlkStride, params.dstRepStride),
                   abi::Strided(src, params.srcBlkStride, params.srcRepStride), abi::Repeating(scalar));
}

template <class Dst, class Src, bool kIsSetMask = true>
void Cast(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src, RoundMode mode, uint32_t count) {
  namespace abi = ::foothill::abi;
  abi::Cast(abi::Count(static_cast<int32_t>(count)), abi::Strided(dst), abi::Strided(src), mode);
}

template <class Dst, class Src, bool kIsSetMask = true>
void Cast(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src, RoundMode mode,
          ::foothill::abi::Mask mask, uint8_t repeat, const UnaryRepeatParams& params) {
  namespace abi = ::foothill::abi;
  abi::Cast(mask.Repeated<kIsSetMask>(repeat), abi::Strided(dst, params.dstBlkStride, params.dstRepStride),
            abi::Strided(src, params.srcBlkStride, params.srcRepStride), mode);
}

}  // namespace AscendC
