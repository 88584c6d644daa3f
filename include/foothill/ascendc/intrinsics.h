// The compiler's raw vector instructions, copies and flags; cube/intrinsics.h has those of the cube unit.
// They take the core's mask, and pointers or absolute addresses. Strides are in blocks.
#pragma once

#include "arithmetic.h"
#include "copy.h"
#include "cores.h"

namespace foothill::abi {

inline Local RawLocal(const char* name, const void* pointer, Memory memory = Memory::kUnified) {
  return PlaceOfPointer(name, memory, pointer);
}

inline Global RawGlobal(const void* pointer) {
  auto* const bytes = static_cast<uint8_t*>(const_cast<void*>(pointer));
  return {bytes, bytes};
}

template <class T>
Operand RawOperand(const char* name, const T* pointer, uint32_t block_stride, uint32_t repeat_stride) {
  return {RawLocal(name, pointer), TypeOf<T>(), block_stride, repeat_stride, nullptr};
}

inline Lanes CoreLanes(uint8_t repeats) { return {Lanes::Form::kCoreMask, 0, 0, repeats}; }

// One of the vconv instructions, whose name gives its types.
struct RawCast {
  void operator()(void* dst, const void* src, uint8_t repeat, uint16_t dstBlock, uint16_t srcBlock,
                  uint16_t dstRepeat, uint16_t srcRepeat) const {
    CastAs(name, CoreLanes(repeat), {RawLocal(name, dst), to, dstBlock, dstRepeat, nullptr},
           {RawLocal(name, src), from, srcBlock, srcRepeat, nullptr}, mode);
  }

  const char* name;
  Type to;
  Type from;
  AscendC::RoundMode mode;
};

}  // namespace foothill::abi

namespace foothill::builtin {

constexpr uintptr_t get_imm(uint64_t address) { return address; }

inline int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
inline int64_t get_subblockdim() { return AscendC::GetSubBlockNum(); }
inline int64_t get_sys_cnt() { return AscendC::GetSystemCycle(); }

// 0 cleans the line with this address, and 1 all of the cache.
inline void dcci(const __gm__ void* address, uint64_t lines, uint64_t /*target*/ = 0) {
  auto* const bytes = static_cast<uint8_t*>(const_cast<void*>(address));
  ::foothill::abi::CleanCache({bytes, bytes}, lines != 0);
}
enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

inline void set_vector_mask(uint64_t high, uint64_t low) { abi::SetMask(low, high); }
inline void set_mask_norm() { AscendC::SetMaskNorm(); }
inline void set_mask_count() { AscendC::SetMaskCount(); }
inline void set_deqscale(half scale) { AscendC::SetDeqScale(scale); }

inline void set_atomic_none() { abi::SetAtomic(abi::Atomic::kNone); }
inline void set_atomic_add() { abi::SetAtomic(abi::Atomic::kAdd); }
inline void set_atomic_max() { abi::SetAtomic(abi::Atomic::kMax); }
inline void set_atomic_min() { abi::SetAtomic(abi::Atomic::kMin); }
inline void set_atomic_f32() { abi::SetAtomicType(abi::Type::kFloat); }
inline void set_atomic_f16() { abi::SetAtomicType(abi::Type::kHalf); }
inline void set_atomic_bf16() { abi::SetAtomicType(abi::Type::kBFloat16); }
inline void set_atomic_s32() { abi::SetAtomicType(abi::Type::kInt32); }
inline void set_atomic_s16() { abi::SetAtomicType(abi::Type::kInt16); }
inline void set_atomic_s8() { abi::SetAtomicType(abi::Type::kInt8); }

// The message is 1 + (mode << 4) + (id << 8), with the modes of CrossCoreSetFlag.
inline void ffts_cross_core_sync(pipe_t pipe, uint64_t message) { abi::SetRawCrossCoreFlag(pipe, message); }
inline void wait_flag_dev(int64_t id) { abi::WaitForRawCrossCoreFlag(id); }
inline void set_ffts_base_addr(uint64_t address) { AscendC::SetSyncBaseAddr(address); }

#define FOOTHILL_RAW_BINARY(name, kFunction, kTakes)                                                   \
  template <class T>                                                                                   \
  void name(T* dst, const T* src0, const T* src1, uint8_t repeat, uint8_t dstBlock, uint8_t src0Block, \
            uint8_t src1Block, uint8_t dstRepeat, uint8_t src0Repeat, uint8_t src1Repeat) {            \
    FOOTHILL_TAKES(name, kTakes);                                                                      \
    abi::ApplyToPair(#name, abi::Function::kFunction, abi::CoreLanes(repeat),                          \
                     abi::RawOperand(#name, dst, dstBlock, dstRepeat),                                 \
                     abi::RawOperand(#name, src0, src0Block, src0Repeat),                              \
                     abi::RawOperand(#name, src1, src1Block, src1Repeat));                             \
  }
FOOTHILL_RAW_BINARY(vadd, kAdd, kIsArithmetic)
FOOTHILL_RAW_BINARY(vsub, kSub, kIsArithmetic)
FOOTHILL_RAW_BINARY(vmul, kMul, kIsArithmetic)
FOOTHILL_RAW_BINARY(vdiv, kDiv, kIsFloat)
FOOTHILL_RAW_BINARY(vmax, kMax, kIsArithmetic)
FOOTHILL_RAW_BINARY(vmin, kMin, kIsArithmetic)
FOOTHILL_RAW_BINARY(vand, kAnd, kIsIntegerLane)
FOOTHILL_RAW_BINARY(vor, kOr, kIsIntegerLane)
FOOTHILL_RAW_BINARY(vaddrelu, kAddRelu, kIsArithmetic)
FOOTHILL_RAW_BINARY(vsubrelu, kSubRelu, kIsArithmetic)
FOOTHILL_RAW_BINARY(vmla, kMulAddDst, kIsFloat)
FOOTHILL_RAW_BINARY(vmadd, kFusedMulAdd, kIsFloat)
FOOTHILL_RAW_BINARY(vmaddrelu, kFusedMulAddRelu, kIsFloat)
#undef FOOTHILL_RAW_BINARY

#define FOOTHILL_RAW_UNARY(name, kFunction, kTakes)                                                         \
  template <class T>                                                                                        \
  void name(T* dst, const T* src, uint8_t repeat, uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat, \
            uint16_t srcRepeat) {                                                                           \
    FOOTHILL_TAKES(name, kTakes);                                                                           \
    abi::Apply(#name, abi::Function::kFunction, abi::CoreLanes(repeat),                                     \
               abi::RawOperand(#name, dst, dstBlock, dstRepeat),                                            \
               abi::RawOperand(#name, src, srcBlock, srcRepeat));                                           \
  }
FOOTHILL_RAW_UNARY(vexp, kExp, kIsFloat)
FOOTHILL_RAW_UNARY(vln, kLog, kIsFloat)
FOOTHILL_RAW_UNARY(vabs, kAbs, kIsArithmetic)
FOOTHILL_RAW_UNARY(vrec, kReciprocal, kIsFloat)
FOOTHILL_RAW_UNARY(vsqrt, kSqrt, kIsFloat)
FOOTHILL_RAW_UNARY(vrsqrt, kRsqrt, kIsFloat)
FOOTHILL_RAW_UNARY(vrelu, kRelu, kIsArithmetic)
FOOTHILL_RAW_UNARY(vnot, kNot, kIsIntegerLane)
FOOTHILL_RAW_UNARY(vcopy, kCopy, kIsLane)
#undef FOOTHILL_RAW_UNARY

#define FOOTHILL_RAW_WITH_SCALAR(name, kFunction, kTakes)                                       \
  template <class T>                                                                            \
  void name(T* dst, const T* src, abi::Exactly<T> scalar, uint8_t repeat, uint16_t dstBlock,    \
            uint16_t srcBlock, uint16_t dstRepeat, uint16_t srcRepeat) {                        \
    FOOTHILL_TAKES(name, kTakes);                                                               \
    abi::ApplyToPair(#name, abi::Function::kFunction, abi::CoreLanes(repeat),                   \
                     abi::RawOperand(#name, dst, dstBlock, dstRepeat),                          \
                     abi::RawOperand(#name, src, srcBlock, srcRepeat), abi::Repeating(scalar)); \
  }
FOOTHILL_RAW_WITH_SCALAR(vadds, kAdd, kIsArithmetic)
FOOTHILL_RAW_WITH_SCALAR(vmuls, kMul, kIsArithmetic)
FOOTHILL_RAW_WITH_SCALAR(vmaxs, kMax, kIsArithmetic)
FOOTHILL_RAW_WITH_SCALAR(vmins, kMin, kIsArithmetic)
FOOTHILL_RAW_WITH_SCALAR(vaxpy, kAxpy, kIsFloat)
FOOTHILL_RAW_WITH_SCALAR(vlrelu, kLeakyRelu, kIsFloat)
FOOTHILL_RAW_WITH_SCALAR(vshl, kShiftLeft, kIsIntegerLane)
FOOTHILL_RAW_WITH_SCALAR(vshr, kShiftRight, kIsIntegerLane)
#undef FOOTHILL_RAW_WITH_SCALAR

template <class T>
void vector_dup(T* dst, abi::Exactly<T> value, uint8_t repeat, uint16_t dstBlock, uint16_t /*srcBlock*/,
                uint16_t dstRepeat, uint16_t /*srcRepeat*/) {
  FOOTHILL_TAKES(vector_dup, kIsLane);
  abi::Apply("vector_dup", abi::Function::kCopy, abi::CoreLanes(repeat),
             abi::RawOperand("vector_dup", dst, dstBlock, dstRepeat), abi::Repeating(value));
}

template <class T>
void vbrcb(T* dst, const T* src, uint16_t dstBlock, uint16_t dstRepeat, uint8_t repeat) {
  FOOTHILL_TAKES(vbrcb, kIsLane);
  abi::SpreadToBlocks(abi::RawOperand("vbrcb", dst, dstBlock, dstRepeat), abi::RawLocal("vbrcb", src),
                      repeat);
}

enum Order_t : uint8_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

// `lanes` make one result, and dstRepeat counts the results of whole repeats.
#define FOOTHILL_RAW_REDUCTION(name, kReduction, lanes, order, ...)                                         \
  template <class T>                                                                                        \
  void name(T* dst, const T* src, uint8_t repeat, uint16_t dstRepeat, uint16_t srcBlock,                    \
            uint16_t srcRepeat __VA_ARGS__) {                                                               \
    FOOTHILL_TAKES(name, kIsFloat);                                                                         \
    abi::ReduceGroups(#name, abi::Reduction::kReduction, abi::CoreLanes(repeat), abi::RawLocal(#name, dst), \
                      dstRepeat, abi::RawOperand(#name, src, srcBlock, srcRepeat), lanes,                   \
                      static_cast<AscendC::ReduceOrder>(order));                                            \
  }
FOOTHILL_RAW_REDUCTION(vcadd, kSum, 256 / sizeof(T), ONLY_VALUE, )
FOOTHILL_RAW_REDUCTION(vcmax, kMax, 256 / sizeof(T), order, , Order_t order = VALUE_INDEX)
FOOTHILL_RAW_REDUCTION(vcmin, kMin, 256 / sizeof(T), order, , Order_t order = VALUE_INDEX)
FOOTHILL_RAW_REDUCTION(vcgadd, kSum, 32 / sizeof(T), ONLY_VALUE, )
FOOTHILL_RAW_REDUCTION(vcgmax, kMax, 32 / sizeof(T), ONLY_VALUE, )
FOOTHILL_RAW_REDUCTION(vcgmin, kMin, 32 / sizeof(T), ONLY_VALUE, )
FOOTHILL_RAW_REDUCTION(vcpadd, kSum, 2, ONLY_VALUE, )
#undef FOOTHILL_RAW_REDUCTION

template <class T>
void vcadd(T* dst, const T* src, uint8_t repeat, uint16_t dstRepeat, uint16_t srcBlock, uint16_t srcRepeat,
           bool mode) {
  if (mode) abi::FailAssertion("mode == 0", "vcadd does not sum into a register here; use ReduceSum");
  vcadd(dst, src, repeat, dstRepeat, srcBlock, srcRepeat);
}

// A last letter gives the rounding.
#define FOOTHILL_RAW_CAST(name, kTo, kFrom, mode) \
  inline constexpr abi::RawCast name = {#name, abi::Type::kTo, abi::Type::kFrom, AscendC::RoundMode::mode};
#define FOOTHILL_RAW_ROUNDED_CASTS(name, kTo, kFrom) \
  FOOTHILL_RAW_CAST(name##r, kTo, kFrom, CAST_RINT)  \
  FOOTHILL_RAW_CAST(name##f, kTo, kFrom, CAST_FLOOR) \
  FOOTHILL_RAW_CAST(name##c, kTo, kFrom, CAST_CEIL)  \
  FOOTHILL_RAW_CAST(name##a, kTo, kFrom, CAST_ROUND) \
  FOOTHILL_RAW_CAST(name##z, kTo, kFrom, CAST_TRUNC)
FOOTHILL_RAW_CAST(vconv_f322f16, kHalf, kFloat, CAST_NONE)
FOOTHILL_RAW_ROUNDED_CASTS(vconv_f322f16, kHalf, kFloat)
FOOTHILL_RAW_ROUNDED_CASTS(vconv_f322bf16, kBFloat16, kFloat)
FOOTHILL_RAW_ROUNDED_CASTS(vconv_f322f32, kFloat, kFloat)
FOOTHILL_RAW_ROUNDED_CASTS(vconv_f322s16, kInt16, kFloat)
FOOTHILL_RAW_ROUNDED_CASTS(vconv_f322s32, kInt32, kFloat)
FOOTHILL_RAW_ROUNDED_CASTS(vconv_f322s64, kInt64, kFloat)
FOOTHILL_RAW_CAST(vconv_f162f32, kFloat, kHalf, CAST_NONE)
FOOTHILL_RAW_CAST(vconv_f162s8, kInt8, kHalf, CAST_NONE)
FOOTHILL_RAW_ROUNDED_CASTS(vconv_f162s8, kInt8, kHalf)
FOOTHILL_RAW_CAST(vconv_f162u8, kUInt8, kHalf, CAST_NONE)
FOOTHILL_RAW_ROUNDED_CASTS(vconv_f162u8, kUInt8, kHalf)
FOOTHILL_RAW_CAST(vconv_f162s4, kInt4, kHalf, CAST_NONE)
FOOTHILL_RAW_ROUNDED_CASTS(vconv_f162s4, kInt4, kHalf)
FOOTHILL_RAW_ROUNDED_CASTS(vconv_f162s16, kInt16, kHalf)
FOOTHILL_RAW_ROUNDED_CASTS(vconv_f162s32, kInt32, kHalf)
FOOTHILL_RAW_CAST(vconv_bf162f32, kFloat, kBFloat16, CAST_NONE)
FOOTHILL_RAW_ROUNDED_CASTS(vconv_bf162s32, kInt32, kBFloat16)
FOOTHILL_RAW_CAST(vconv_s42f16, kHalf, kInt4, CAST_NONE)
FOOTHILL_RAW_CAST(vconv_s82f16, kHalf, kInt8, CAST_NONE)
FOOTHILL_RAW_CAST(vconv_u82f16, kHalf, kUInt8, CAST_NONE)
FOOTHILL_RAW_CAST(vconv_s162f16, kHalf, kInt16, CAST_NONE)
FOOTHILL_RAW_ROUNDED_CASTS(vconv_s162f16, kHalf, kInt16)
FOOTHILL_RAW_CAST(vconv_s162f32, kFloat, kInt16, CAST_NONE)
FOOTHILL_RAW_CAST(vconv_s322f32, kFloat, kInt32, CAST_NONE)
FOOTHILL_RAW_ROUNDED_CASTS(vconv_s322f32, kFloat, kInt32)
FOOTHILL_RAW_CAST(vconv_s322s16, kInt16, kInt32, CAST_NONE)
FOOTHILL_RAW_CAST(vconv_s322s64, kInt64, kInt32, CAST_NONE)
FOOTHILL_RAW_ROUNDED_CASTS(vconv_s642f32, kFloat, kInt64)
FOOTHILL_RAW_CAST(vconv_s642s32, kInt32, kInt64, CAST_NONE)
FOOTHILL_RAW_CAST(vconv_f322f16o, kHalf, kFloat, CAST_ODD)
FOOTHILL_RAW_CAST(vconv_deq, kHalf, kInt32, CAST_NONE)
#undef FOOTHILL_RAW_ROUNDED_CASTS
#undef FOOTHILL_RAW_CAST

// The numbers are those of DataCopyParams.
#define FOOTHILL_RAW_COPY(name, target, source)                                                  \
  inline void name(void* dst, const void* src, uint8_t /*sid*/, uint16_t count, uint16_t length, \
                   uint16_t srcGap, uint16_t dstGap, pad_t /*padding*/ = PAD_NONE) {             \
    abi::CopyRows(#name, target, source, abi::BlockRows({count, length, srcGap, dstGap}));       \
  }
FOOTHILL_RAW_COPY(copy_gm_to_ubuf, abi::RawLocal(__func__, dst), abi::RawGlobal(src))
FOOTHILL_RAW_COPY(copy_ubuf_to_gm, abi::RawGlobal(dst), abi::RawLocal(__func__, src))
FOOTHILL_RAW_COPY(copy_ubuf_to_ubuf, abi::RawLocal(__func__, dst), abi::RawLocal(__func__, src))
FOOTHILL_RAW_COPY(copy_gm_to_cbuf, abi::RawLocal(__func__, dst, abi::Memory::kL1), abi::RawGlobal(src))
FOOTHILL_RAW_COPY(copy_cbuf_to_gm, abi::RawGlobal(dst), abi::RawLocal(__func__, src, abi::Memory::kL1))
FOOTHILL_RAW_COPY(copy_ubuf_to_cbuf, abi::RawLocal(__func__, dst, abi::Memory::kL1),
                  abi::RawLocal(__func__, src))
FOOTHILL_RAW_COPY(copy_cbuf_to_ubuf, abi::RawLocal(__func__, dst),
                  abi::RawLocal(__func__, src, abi::Memory::kL1))
#undef FOOTHILL_RAW_COPY

template <class T>
void set_mov_pad_val(T value) {
  const auto bits = static_cast<std::conditional_t<(sizeof(T) > 4), uint32_t, T>>(value);
  abi::SetPadValue(&bits, sizeof(bits));
}

// The numbers are those of DataCopyExtParams, and the paddings count elements.
#define FOOTHILL_RAW_PADDED_COPIES(bits)                                                                  \
  inline void copy_gm_to_ubuf_align_b##bits(void* dst, const void* src, uint8_t /*sid*/, uint16_t count,  \
                                            uint32_t bytes, uint8_t left, uint8_t right, uint32_t srcGap, \
                                            uint32_t dstGap) {                                            \
    abi::CopyRows(__func__, abi::RawLocal(__func__, dst), abi::RawGlobal(src),                            \
                  {count, bytes, srcGap, dstGap * uint64_t{32}},                                          \
                  {left * (bits / 8U), right * (bits / 8U), nullptr, bits / 8});                          \
  }                                                                                                       \
  inline void copy_ubuf_to_gm_align_b##bits(void* dst, const void* src, uint8_t /*sid*/, uint16_t count,  \
                                            uint32_t bytes, uint8_t /*left*/, uint8_t /*right*/,          \
                                            uint32_t srcGap, uint32_t dstGap) {                           \
    abi::CopyRows(__func__, abi::RawGlobal(dst), abi::RawLocal(__func__, src),                            \
                  {count, bytes, srcGap * uint64_t{32}, dstGap});                                         \
  }
FOOTHILL_RAW_PADDED_COPIES(8)
FOOTHILL_RAW_PADDED_COPIES(16)
FOOTHILL_RAW_PADDED_COPIES(32)
#undef FOOTHILL_RAW_PADDED_COPIES

}  // namespace foothill::builtin
