// The compiler's raw instructions of the cube unit. Their numbers are those of parameters.h.
#pragma once

#include "../intrinsics.h"
#include "instructions.h"

namespace foothill::builtin {

enum addr_cal_mode_t : uint8_t { inc };

#define FOOTHILL_RAW_TO_FRACTALS(name, kType)                                                                \
  inline void name(void* dst, const void* src, uint8_t /*sid*/, uint16_t ndNum, uint16_t nValue,             \
                   uint16_t dValue, uint16_t srcMatrix, uint16_t srcRow, uint16_t dstStrip, uint16_t dstRow, \
                   uint16_t dstMatrix) {                                                                     \
    abi::CopyToFractals(#name, abi::RawLocal(#name, dst, abi::Memory::kL1), abi::RawGlobal(src),             \
                        abi::Type::kType,                                                                    \
                        {ndNum, nValue, dValue, srcMatrix, srcRow, dstStrip, dstRow, dstMatrix});            \
  }
FOOTHILL_RAW_TO_FRACTALS(copy_gm_to_cbuf_multi_nd2nz_b8, kInt8)
FOOTHILL_RAW_TO_FRACTALS(copy_gm_to_cbuf_multi_nd2nz_b16, kInt16)
FOOTHILL_RAW_TO_FRACTALS(copy_gm_to_cbuf_multi_nd2nz_b32s, kInt32)
#undef FOOTHILL_RAW_TO_FRACTALS

#define FOOTHILL_RAW_LOADS(memory, kMemory)                                                              \
  template <class T>                                                                                     \
  void load_cbuf_to_##memory(T* dst, const T* src, uint16_t start, uint8_t repeat, uint16_t srcStride,   \
                             uint16_t dstGap, uint8_t sid, bool transposes, uint8_t addrMode = inc) {    \
    abi::LoadFractals(__func__, abi::RawLocal(__func__, dst, abi::Memory::kMemory),                      \
                      abi::RawLocal(__func__, src, abi::Memory::kL1), abi::CubeTypeOf<T>(),              \
                      {start, repeat, srcStride, sid, dstGap, transposes, addrMode});                    \
  }                                                                                                      \
  template <class T>                                                                                     \
  void load_gm_to_##memory(T* dst, const T* src, uint16_t start, uint8_t repeat, uint16_t srcStride,     \
                           uint16_t dstGap, uint8_t sid, uint8_t addrMode = inc) {                       \
    abi::LoadFractals(__func__, abi::RawLocal(__func__, dst, abi::Memory::kMemory), abi::RawGlobal(src), \
                      abi::CubeTypeOf<T>(), {start, repeat, srcStride, sid, dstGap, false, addrMode});   \
  }                                                                                                      \
  template <class T>                                                                                     \
  void load_cbuf_to_##memory##_transpose(T* dst, const T* src, uint16_t start, uint8_t repeat,           \
                                         uint16_t srcStride, uint16_t dstGap, uint8_t addrMode,          \
                                         uint16_t dstFracGap) {                                          \
    abi::LoadSquares(__func__, abi::RawLocal(__func__, dst, abi::Memory::kMemory),                       \
                     abi::RawLocal(__func__, src, abi::Memory::kL1), abi::CubeTypeOf<T>(),               \
                     {start, repeat, srcStride, dstGap, dstFracGap, addrMode});                          \
  }
FOOTHILL_RAW_LOADS(ca, kL0A)
FOOTHILL_RAW_LOADS(cb, kL0B)
#undef FOOTHILL_RAW_LOADS

// The filler of the loads from image to columns.
inline void set_padding(uint64_t bits) {
  abi::CubeRegistersOf("set_padding").filler = static_cast<uint32_t>(bits);
}

// Here k comes before n.
template <class C, class A, class B>
void mad(C* c, const A* a, const B* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag,
         bool kDirectionAlign, bool cmatrixSource, bool cmatrixInitVal) {
  static_assert(abi::kMultipliesInto<C, A, B>, "mad does not take these element types");
  AscendC::MmadParams params(m, n, k, unitFlag, cmatrixSource, cmatrixInitVal);
  params.kDirectionAlign = kDirectionAlign;
  abi::MultiplyFractals("mad", {abi::RawLocal("mad", c, abi::Memory::kL0C), abi::TypeOf<C>()},
                        {abi::RawLocal("mad", a, abi::Memory::kL0A), abi::TypeOf<A>()},
                        {abi::RawLocal("mad", b, abi::Memory::kL0B), abi::TypeOf<B>()}, nullptr, params);
}

template <class C, class A, class B>
void mad(C* c, const A* a, const B* b, uint16_t m, uint16_t k, uint16_t n, bool cmatrixInitVal) {
  mad(c, a, b, m, k, n, 0, false, false, cmatrixInitVal);
}

// From the lowest bits up: ndNum, srcNdStride and dstNdStride, 16 bits each.
inline void set_nd_para(uint64_t packed) {
  AscendC::SetFixpipeNz2ndFlag(static_cast<uint16_t>(packed), static_cast<uint16_t>(packed >> 16),
                               static_cast<uint16_t>(packed >> 32));
}
inline void set_quant_pre(uint64_t parameter) { AscendC::SetFixpipePreQuantFlag(parameter); }

#define FOOTHILL_RAW_FIXPIPE(name, target)                                                                 \
  template <class Dst, class Src>                                                                          \
  void name(Dst* dst, const Src* src, uint8_t /*sid*/, uint16_t nSize, uint16_t mSize, uint32_t dstStride, \
            uint16_t srcStride, uint8_t unitFlag, uint64_t quantPre, uint8_t relu, bool channelSplit,      \
            bool toRows) {                                                                                 \
    static_assert(abi::kLeavesAs<Dst, Src>, #name " does not take these element types");                   \
    AscendC::DataCopyCO12DstParams params(nSize, mSize, dstStride, srcStride,                              \
                                          static_cast<QuantMode_t>(quantPre), relu, channelSplit, toRows); \
    params.unitFlag = unitFlag;                                                                            \
    abi::WriteSumsByRegisters(#name, target, abi::TypeOf<Dst>(),                                           \
                              {abi::RawLocal(#name, src, abi::Memory::kL0C), abi::TypeOf<Src>()}, params); \
  }
FOOTHILL_RAW_FIXPIPE(copy_matrix_cc_to_gm, abi::RawGlobal(dst))
FOOTHILL_RAW_FIXPIPE(copy_matrix_cc_to_cbuf, abi::RawLocal(__func__, dst, abi::Memory::kL1))
#undef FOOTHILL_RAW_FIXPIPE

}  // namespace foothill::builtin
