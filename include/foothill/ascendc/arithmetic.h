// Element-wise vector instructions.
#pragma once

#include "vector.h"

namespace foothill::abi {

inline void ApplyToPair(const char* name, Function function, const Lanes& lanes, const Operand& dst,
                        const Operand& first, const Operand& second) {
  Apply(name, function, lanes, dst, first, &second);
}

template <class Src, class Dst>
inline constexpr bool kNarrowsTo =
    std::is_same_v<Src, float> ? std::is_same_v<Dst, half>
                               : kIsOneOf<Src, half, int16_t> && std::is_same_v<Dst, int8_t>;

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
FOOTHILL_BINARY(SubRelu, kIsArithmetic)
// dst = max(dst + src0 * src1, 0)
FOOTHILL_BINARY(MulAddRelu, kIsFloat)
// dst = src0 * dst + src1
FOOTHILL_BINARY(FusedMulAdd, kIsFloat)
FOOTHILL_BINARY(FusedMulAddRelu, kIsFloat)
#undef FOOTHILL_BINARY

// Their result may have another type than their sources.
#define FOOTHILL_CONVERTING(Name, kFunction, takes)                                                  \
  template <class Dst, class Src = Dst, bool kIsSetMask = true>                                      \
  void Name(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src0, const LocalTensor<Src>& src1, \
            int32_t count) {                                                                         \
    namespace abi = ::foothill::abi;                                                                 \
    static_assert(takes, #Name " does not take these element types");                                \
    abi::ApplyToPair(#Name, abi::Function::kFunction, abi::Count(count), abi::Strided(dst),          \
                     abi::Strided(src0), abi::Strided(src1));                                        \
  }                                                                                                  \
  template <class Dst, class Src = Dst, bool kIsSetMask = true>                                      \
  void Name(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src0, const LocalTensor<Src>& src1, \
            ::foothill::abi::Mask mask, uint8_t repeat, const BinaryRepeatParams& params) {          \
    namespace abi = ::foothill::abi;                                                                 \
    static_assert(takes, #Name " does not take these element types");                                \
    abi::ApplyToPair(#Name, abi::Function::kFunction, mask.Repeated<kIsSetMask>(repeat),             \
                     abi::Strided(dst, params.dstBlkStride, params.dstRepStride),                    \
                     abi::Strided(src0, params.src0BlkStride, params.src0RepStride),                 \
                     abi::Strided(src1, params.src1BlkStride, params.src1RepStride));                \
  }
// dst += src0 * src1
FOOTHILL_CONVERTING(MulAddDst, kMulAddDst, (abi::kIsFloat<Dst> && abi::kIsOneOf<Src, Dst, half>))
FOOTHILL_CONVERTING(AddReluCast, kAddRelu, (abi::kNarrowsTo<Src, Dst>))
FOOTHILL_CONVERTING(SubReluCast, kSubRelu, (abi::kNarrowsTo<Src, Dst>))
FOOTHILL_CONVERTING(MulCast, kMul, (std::is_same_v<Src, half> && abi::kIsOneOf<Dst, int8_t, uint8_t>))
// dst = max((src0 + src1) * scale, 0), with the scale of SetDeqScale
FOOTHILL_CONVERTING(AddDeqRelu, kAddDeqRelu, (std::is_same_v<Src, int32_t> && std::is_same_v<Dst, half>))
#undef FOOTHILL_CONVERTING

// One type may stand for both.
template <class T, bool kIsSetMask>
void MulAddDst(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
               int32_t count) {
  AscendC::MulAddDst<T, T>(dst, src0, src1, count);
}
template <class T, bool kIsSetMask>
void MulAddDst(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
               ::foothill::abi::Mask mask, uint8_t repeat, const BinaryRepeatParams& params) {
  AscendC::MulAddDst<T, T, kIsSetMask>(dst, src0, src1, mask, repeat, params);
}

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
