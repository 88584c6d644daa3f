// Copies of rows among global memory and a core's memories, and atomic modes for those that go out.
#pragma once

#include <utility>

#include "cube/abi.h"
#include "tensor.h"

namespace AscendC {

// As DataCopyParams, but blockLen and the gap in global memory are always in bytes.
struct DataCopyExtParams {
  DataCopyExtParams() = default;
  DataCopyExtParams(uint16_t count, uint32_t length, uint32_t sourceGap, uint32_t targetGap,
                    uint32_t reserved)
      : blockCount(count), blockLen(length), srcStride(sourceGap), dstStride(targetGap), rsv(reserved) {}

  uint16_t blockCount = 1;
  uint32_t blockLen = 0;
  uint32_t srcStride = 0;
  uint32_t dstStride = 0;
  uint32_t rsv = 0;
};

// The paddings count elements.
template <class T>
struct DataCopyPadExtParams {
  DataCopyPadExtParams() = default;
  DataCopyPadExtParams(bool pad, uint8_t left, uint8_t right, T value)
      : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {}

  bool isPad = false;
  uint8_t leftPadding = 0;
  uint8_t rightPadding = 0;
  T paddingValue = {};
};

// Its paddingValue holds the bits of an element.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
  using DataCopyPadExtParams::DataCopyPadExtParams;
};

}  // namespace AscendC

namespace foothill::abi {

// A partial block is dropped, as on the device. For int4b_t, which real kernels copy by half blocks, it is
// kept.
template <class T>
Rows WholeBlocks(uint32_t count) {
  if (kBitsOf<T> != 4 && count * sizeof(T) % 32 != 0 && ChecksEveryElement())
    DropPartialBlock(count * sizeof(T));
  return {1, static_cast<uint64_t>(count * kBitsOf<T> + (kBitsOf<T> == 4 ? 255 : 0)) / 256 * 32, 0, 0};
}

inline Rows BlockRows(const AscendC::DataCopyParams& params) {
  constexpr uint64_t kBlock = 32;
  return {params.blockCount, params.blockLen * kBlock, params.srcStride * kBlock, params.dstStride * kBlock};
}

template <class T, class Params, class Value>
void CopyInPadded(Local dst, Global src, const Params& params,
                  const AscendC::DataCopyPadExtParams<Value>& pad) {
  constexpr uint32_t kSize = sizeof(T);
  CopyRows(
      "DataCopyPad", dst, src,
      {params.blockCount, params.blockLen, params.srcStride, params.dstStride * uint64_t{32}},
      {pad.leftPadding * kSize, pad.rightPadding * kSize, pad.isPad ? &pad.paddingValue : nullptr, kSize});
}

template <class Params>
void CopyOutPadded(Global dst, Local src, const Params& params) {
  CopyRows("DataCopyPad", dst, src,
           {params.blockCount, params.blockLen, params.srcStride * uint64_t{32}, params.dstStride});
}

}  // namespace foothill::abi

namespace AscendC {

#define FOOTHILL_DATA_COPY(Target, Source)                                                                   \
  template <class T>                                                                                         \
  void DataCopy(const Target<T>& dst, const Source<T>& src, uint32_t count) {                                \
    ::foothill::abi::CopyRows("DataCopy", dst.place(), src.place(), ::foothill::abi::WholeBlocks<T>(count)); \
  }                                                                                                          \
  template <class T>                                                                                         \
  void DataCopy(const Target<T>& dst, const Source<T>& src, const DataCopyParams& params,                    \
                const DataCopyEnhancedParams& /*modes*/ = {}) {                                              \
    ::foothill::abi::CopyRows("DataCopy", dst.place(), src.place(), ::foothill::abi::BlockRows(params));     \
  }
FOOTHILL_DATA_COPY(LocalTensor, GlobalTensor)
FOOTHILL_DATA_COPY(GlobalTensor, LocalTensor)
#undef FOOTHILL_DATA_COPY

// The types may differ on the ways from C1 to C2, and between CO1 and the Unified Buffer.
template <class Dst, class Src = Dst>
void DataCopy(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src, const DataCopyParams& params,
              const DataCopyEnhancedParams& modes = {}) {
  namespace abi = ::foothill::abi;
  static_assert(std::is_same_v<Dst, Src> ||
                    abi::kIsOneOf<std::pair<Src, Dst>, std::pair<half, float>, std::pair<float, half>,
                                  std::pair<int32_t, half>, std::pair<int32_t, int8_t>,
                                  std::pair<int32_t, uint8_t>, std::pair<int32_t, int16_t>>,
                "DataCopy does not convert between these element types");
  abi::CopyBlocks(dst.place(), abi::TypeOrBytes<Dst>(), src.place(), abi::TypeOrBytes<Src>(), params, modes);
}

template <class T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  ::foothill::abi::CopyRows("DataCopy", dst.place(), src.place(), ::foothill::abi::WholeBlocks<T>(count));
}

// A bias, from C1 to C2.
inline void DataCopy(const LocalTensor<float>& dst, const LocalTensor<half>& src, uint32_t count) {
  AscendC::DataCopy(dst, src, DataCopyParams(1, static_cast<uint16_t>((count + 31) / 32), 0, 0));
}

// What DataCopyPad fills with when isPad is false.
template <class T, TPosition kPosition = TPosition::MAX>
void SetPadValue(T value) {
  static_assert(sizeof(T) <= 4, "SetPadValue takes elements of at most 32 bits");
  ::foothill::abi::SetPadValue(&value, sizeof(T));
}

template <class T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                 const DataCopyPadExtParams<::foothill::abi::Exactly<T>>& padding) {
  ::foothill::abi::CopyInPadded<T>(dst.place(), src.place(), params, padding);
}

template <class T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                 const DataCopyPadParams& padding) {
  ::foothill::abi::CopyInPadded<T>(dst.place(), src.place(), params, padding);
}

template <class T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params) {
  ::foothill::abi::CopyOutPadded(dst.place(), src.place(), params);
}

template <class T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params) {
  ::foothill::abi::CopyOutPadded(dst.place(), src.place(), params);
}

template <class T>
void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t count, ::foothill::abi::Exactly<T> value) {
  ::foothill::abi::FillGlobal("InitGlobalMemory", dst.place(), count, &value, sizeof(T));
}

template <class T>
void Fill(const GlobalTensor<T>& dst, uint64_t count, ::foothill::abi::Exactly<T> value) {
  ::foothill::abi::FillGlobal("Fill", dst.place(), count, &value, sizeof(T));
}

template <class T>
void InitOutput(const GlobalTensor<T>& dst, uint32_t count, ::foothill::abi::Exactly<T> value = 0) {
  ::foothill::abi::FillGlobal("InitOutput", dst.place(), count, &value, sizeof(T));
}

template <class T>
void SetAtomicType() {
  static_assert(::foothill::abi::kIsOneOf<T, float, half, bfloat16_t, int8_t, int16_t, int32_t>,
                "atomics do not take this type");
  ::foothill::abi::SetAtomicType(::foothill::abi::TypeOf<T>());
}

#define FOOTHILL_ATOMIC(Mode)                                     \
  template <class T>                                              \
  void SetAtomic##Mode() {                                        \
    SetAtomicType<T>();                                           \
    ::foothill::abi::SetAtomic(::foothill::abi::Atomic::k##Mode); \
  }
FOOTHILL_ATOMIC(Add)
FOOTHILL_ATOMIC(Max)
FOOTHILL_ATOMIC(Min)
#undef FOOTHILL_ATOMIC

inline void SetAtomicNone() { ::foothill::abi::SetAtomic(::foothill::abi::Atomic::kNone); }

}  // namespace AscendC
