// The keywords and built-in constants of the vendor's compiler.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <type_traits>

#include "numbers.h"

#ifndef __global__
#define __global__
#endif
#ifndef __aicore__
#define __aicore__
#endif
#ifndef __gm__
#define __gm__
#endif
// `foothill cc` keeps these five for its rewriter.
#ifndef __ubuf__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#endif
#define __fbuf__
#define __kfc_workspace__
#ifndef __forceinline__
#define __forceinline__ inline
#endif
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t*
#endif

// Atlas A2, unless the build says otherwise.
#ifndef __CCE_AICORE__
#define __CCE_AICORE__ 220
#endif
#if __CCE_AICORE__ == 220 && !defined(__DAV_C220_VEC__) && !defined(__DAV_C220_CUBE__)
#define __DAV_C220_VEC__ 1
#endif
#ifndef __NPU_ARCH__
#define __NPU_ARCH__ (__CCE_AICORE__ * 10 + (__CCE_AICORE__ == 200 || __CCE_AICORE__ == 300 ? 2 : 1))
#endif

// Kernels write `object.template Member(...)`, which only recent versions of clang object to.
#ifdef __clang__
#if __has_warning("-Wmissing-template-arg-list-after-template-kw")
#pragma clang diagnostic ignored "-Wmissing-template-arg-list-after-template-kw"
#endif
#endif

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX };
enum event_t : int { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

// More names of the global namespace. Where a program declares one of them there too, `foothill cc` renames
// ours.
namespace foothill::builtin {

using float16_t = half;
using float32_t = float;
enum pad_t : uint8_t { PAD_NONE };

}  // namespace foothill::builtin
using namespace foothill::builtin;

namespace AscendC {

using ::bfloat16_t;
using ::half;
using ::foothill::builtin::pad_t;

// Only names the element type of a tensor: two to a byte, the even one in the low half.
struct int4b_t {
  int8_t storage;
};

inline constexpr int32_t ONE_BLK_SIZE = 32;
inline constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256;
inline constexpr int32_t ONE_REPEAT_FLOAT_SIZE = 64;
inline constexpr int32_t ONE_REPEAT_HALF_SIZE = 128;
inline constexpr int32_t B16_BYTE_SIZE = 2;
inline constexpr int32_t B32_BYTE_SIZE = 4;
inline constexpr int32_t B16_DATA_NUM_PER_BLOCK = 16;
inline constexpr int32_t B32_DATA_NUM_PER_BLOCK = 8;
inline constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
inline constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
inline constexpr int32_t DEFAULT_BLK_STRIDE = 1;
inline constexpr int32_t DEFAULT_REPEAT_STRIDE = 8;
inline constexpr int32_t MAX_REPEAT_TIMES = 255;
inline constexpr int32_t BRCB_BROADCAST_NUMBER = 8;
inline constexpr int32_t B8_BYTE_SIZE = 1;
inline constexpr int32_t B64_BYTE_SIZE = 8;
inline constexpr int32_t B8_DATA_NUM_PER_BLOCK = 32;
inline constexpr int32_t B8_DATA_NUM_PER_REPEAT = 256;
inline constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
inline constexpr int32_t DEFAULT_BLK_NUM = 8;
inline constexpr int32_t HALF_DEFAULT_REPEAT_STRIDE = 4;
inline constexpr int32_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
inline constexpr int32_t DEFAULT_C0_SIZE = 32;
inline constexpr int32_t BLOCK_CUBE = 16;
inline constexpr int32_t CUBE_MAX_SIZE = 256;
inline constexpr int32_t BYTE_PER_FRACTAL = 512;
inline constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;
// The Unified Buffer, and the part of it that is not the library's.
inline constexpr uint32_t TOTAL_UB_SIZE = (__CCE_AICORE__ == 220   ? 192
                                           : __CCE_AICORE__ == 300 ? 248
                                                                   : 256) *
                                          1024;
inline constexpr uint32_t TMP_UB_SIZE = 8 * 1024;
inline constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TOTAL_UB_SIZE - TMP_UB_SIZE;
inline constexpr uint32_t TOTAL_L1_SIZE = (__CCE_AICORE__ == 220 ? 512 : 1024) * 1024;
inline constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024;
inline constexpr uint32_t TOTAL_L0B_SIZE = 64 * 1024;
inline constexpr uint32_t TOTAL_L0C_SIZE = (__CCE_AICORE__ >= 220 ? 128 : 256) * 1024;
inline constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {};
inline constexpr uint64_t FULL_MASK = ~uint64_t{0};
inline constexpr uint64_t MASK_PLACEHOLDER = 0;
inline constexpr float PI = 3.14159265358979323846F;

constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

template <class A, class B>
struct IsSameType : std::is_same<A, B> {};

template <bool kCondition, class IfTrue, class IfFalse>
struct Conditional : std::conditional<kCondition, IfTrue, IfFalse> {};

template <class T, class... Choices>
constexpr bool SupportType() {
  return ::foothill::abi::kIsOneOf<T, Choices...>;
}

template <class T>
using PrimT = T;

}  // namespace AscendC

namespace tik2 = AscendC;
