// The instructions of the cube unit: loads into L1, L0A and L0B, the product, and the ways out of L0C.
// parameters.h has their units.
#pragma once

#include "../tensor.h"
#include "abi.h"

namespace foothill::abi {

template <class T>
Typed TypedOf(const AscendC::LocalTensor<T>& tensor) {
  return {tensor.place(), TypeOf<T>()};
}

template <class T>
uint32_t BitsOfValue(const T& value) {
  static_assert(sizeof(T) <= 4, "the cube unit takes elements of at most 32 bits");
  uint32_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  return bits;
}

template <class T>
constexpr Type CubeTypeOf() {
  static_assert(sizeof(T) <= 4, "the cube unit takes elements of at most 32 bits");
  return TypeOf<T>();
}

template <class C, class A, class B>
inline constexpr bool kMultipliesInto =
    kIsOneOf<void(C, A, B), void(int32_t, int8_t, int8_t), void(int32_t, uint8_t, int8_t),
             void(int32_t, AscendC::int4b_t, AscendC::int4b_t), void(uint32_t, uint8_t, uint8_t),
             void(float, half, half), void(float, bfloat16_t, bfloat16_t), void(float, float, float),
             void(half, half, half)>;

template <class Dst, class Src>
inline constexpr bool kLeavesAs =
    std::is_same_v<Src, float>
        ? kIsOneOf<Dst, float, half, bfloat16_t, int8_t, uint8_t>
        : std::is_same_v<Src, int32_t> && kIsOneOf<Dst, int32_t, half, int8_t, uint8_t>;

inline void SetImage(const char* name, bool is_right, uint16_t height, uint16_t width,
                     const uint8_t* padding) {
  CubeRegistersOf(name).images[is_right ? 1 : 0] = {
      height, width, {padding[0], padding[1], padding[2], padding[3]}};
}

template <class Params>
void SetImageAndFiller(const Params& params, bool is_right, const AscendC::IsResetLoad3dConfig& config) {
  if (config.isSetFMatrix) SetImage("LoadData", is_right, params.l1H, params.l1W, params.padList);
  if (config.isSetPadding) CubeRegistersOf("LoadData").filler = BitsOfValue(params.padValue);
}

inline void WriteSumsByRegisters(const char* name, Place dst, Type dst_type, const Typed& src,
                                 const AscendC::DataCopyCO12DstParams& given) {
  const CubeRegisters& registers = CubeRegistersOf(name);
  AscendC::FixpipeParamsV220 params(
      given.nSize, given.mSize, given.srcStride, given.dstStride, given.reluPre != 0, given.quantPre,
      static_cast<int64_t>(registers.quant_scalar), registers.matrix_count, registers.source_matrix_stride,
      registers.target_matrix_stride, given.unitFlag);
  params.isChannelSplit = given.channelSplit;
  WriteSums(name, dst, dst_type, src, registers.quant_table.end != nullptr ? &registers.quant_table : nullptr,
            params, given.nz2ndEn);
}

}  // namespace foothill::abi

namespace AscendC {

// From rows to fractals, in L1 or the Unified Buffer.
template <class T, template <class> class Source>
void DataCopy(const LocalTensor<T>& dst, const Source<T>& src, const Nd2NzParams& params) {
  ::foothill::abi::CopyToFractals("DataCopy", dst.place(), src.place(), ::foothill::abi::CubeTypeOf<T>(),
                                  params);
}

template <class T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params) {
  static_assert(sizeof(T) == 2 || sizeof(T) == 4, "this DataCopy takes elements of 16 or 32 bits");
  ::foothill::abi::CopyFromFractals(dst.place(), src.place(), ::foothill::abi::TypeOf<T>(), params);
}

// From global memory to L1, L0A or L0B, or from L1 to the last two.
template <class T, template <class> class Source>
void LoadData(const LocalTensor<T>& dst, const Source<T>& src, const LoadData2DParams& params) {
  ::foothill::abi::LoadFractals("LoadData", dst.place(), src.place(), ::foothill::abi::CubeTypeOf<T>(),
                                params);
}

template <class T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& params) {
  ::foothill::abi::LoadSquares("LoadDataWithTranspose", dst.place(), src.place(),
                               ::foothill::abi::CubeTypeOf<T>(), params);
}

// A2 gets the window as Zz, or with enTranspose its transpose. B2 gets it as Zn.
template <class T, const IsResetLoad3dConfig& kConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG, class Value = T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<Value>& params) {
  ::foothill::abi::SetImageAndFiller(params, params.fMatrixCtrl, kConfig);
  ::foothill::abi::LoadPatches("LoadData", dst.place(), src.place(), ::foothill::abi::CubeTypeOf<T>(),
                               {params.padList,
                                0,
                                0,
                                params.channelSize,
                                params.kExtension,
                                params.mExtension,
                                params.kStartPt,
                                params.mStartPt,
                                params.strideW,
                                params.strideH,
                                params.filterW,
                                params.filterH,
                                params.dilationFilterW,
                                params.dilationFilterH,
                                params.enTranspose,
                                params.enSmallK,
                                0,
                                params.filterSizeW,
                                params.filterSizeH,
                                params.fMatrixCtrl});
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& params) {
  const auto extent = [&](int index) { return static_cast<uint16_t>(params.extConfig >> 16 * index); };
  const auto filter = [&](int index) { return static_cast<uint8_t>(params.filterConfig >> 8 * index); };
  const uint8_t unused[4] = {};
  ::foothill::abi::LoadPatches("LoadData", dst.place(), src.place(), ::foothill::abi::CubeTypeOf<T>(),
                               {unused,
                                0,
                                0,
                                params.channelSize,
                                extent(0),
                                extent(1),
                                extent(2),
                                extent(3),
                                filter(0),
                                filter(1),
                                filter(2),
                                filter(3),
                                filter(4),
                                filter(5),
                                params.enTranspose,
                                params.enSmallK,
                                0,
                                params.filterSizeW,
                                params.filterSizeH,
                                params.fMatrixCtrl});
}

template <class T, const IsResetLoad3dConfig& kConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG, class Value = T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV1<Value>& params) {
  ::foothill::abi::SetImageAndFiller(params, false, kConfig);
  ::foothill::abi::LoadPatchFractals(
      dst.place(), src.place(), ::foothill::abi::CubeTypeOf<T>(),
      {params.padList, 0, 0, params.c1Index, params.fetchFilterW, params.fetchFilterH, params.leftTopW,
       params.leftTopH, params.strideW, params.strideH, params.filterW, params.filterH,
       params.dilationFilterW, params.dilationFilterH, params.jumpStride, params.repeatMode,
       params.repeatTime, params.cSize, 0});
}

inline void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t* padList, FmatrixMode mode) {
  ::foothill::abi::SetImage("SetFmatrix", mode == FmatrixMode::FMATRIX_RIGHT, l1H, l1W, padList);
}

template <class T>
void SetLoadDataPaddingValue(T value) {
  ::foothill::abi::CubeRegistersOf("SetLoadDataPaddingValue").filler = ::foothill::abi::BitsOfValue(value);
}

// Fills a part of L1, L0A or L0B.
template <class T, class Value = T>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<Value>& params) {
  static_assert(sizeof(Value) == 2 || sizeof(Value) == 4, "InitConstValue takes elements of 16 or 32 bits");
  ::foothill::abi::FillBlocks("InitConstValue", dst.place(), params.repeatTimes, params.blockNum,
                              params.dstGap, &params.initValue, sizeof(Value));
}

// C in CO1 is Nz, A in A2 is Zz, and B in B2 is Zn, each packed for this m, n and k. With an m of 1, A is k
// elements in a row.
template <class C, class A, class B>
void Mmad(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b,
          const MmadParams& params) {
  namespace abi = ::foothill::abi;
  static_assert(abi::kMultipliesInto<C, A, B>, "Mmad does not take these element types");
  abi::MultiplyFractals("Mmad", abi::TypedOf(c), abi::TypedOf(a), abi::TypedOf(b), nullptr, params);
}

// C starts from the bias: a row in C2, or a whole matrix in CO1.
template <class C, class A, class B, class Bias>
void Mmad(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b,
          const LocalTensor<Bias>& bias, const MmadParams& params) {
  namespace abi = ::foothill::abi;
  static_assert(abi::kMultipliesInto<C, A, B>, "Mmad does not take these element types");
  static_assert(std::is_same_v<Bias, C>, "the bias of Mmad must have the type of C");
  const abi::Local start = bias.place();
  abi::MultiplyFractals("Mmad", abi::TypedOf(c), abi::TypedOf(a), abi::TypedOf(b), &start, params);
}

// Mmad then rounds float factors to HF32. That is always to nearest even here.
inline void SetHF32Mode(bool isOn) { ::foothill::abi::CubeRegistersOf("SetHF32Mode").rounds_to_hf32 = isOn; }
inline void SetHF32TransMode(bool /*roundsAway*/) {}
// It changes nothing but the order of a device's work.
inline void SetMMLayoutTransform(bool /*goesAcrossFirst*/) {}

// From CO1 to global memory or L1. The atomic mode applies to the first.
template <class Dst, class Src, const FixpipeConfig& kConfig = CFG_ROW_MAJOR, template <class> class Target>
void Fixpipe(const Target<Dst>& dst, const LocalTensor<Src>& src, const FixpipeParamsV220& params) {
  namespace abi = ::foothill::abi;
  static_assert(abi::kLeavesAs<Dst, Src>, "Fixpipe does not take these element types");
  abi::WriteSums("Fixpipe", dst.place(), abi::TypeOf<Dst>(), abi::TypedOf(src), nullptr, params,
                 kConfig.format == CO2Layout::ROW_MAJOR);
}

// With a parameter for each column, in L1.
template <class Dst, class Src, const FixpipeConfig& kConfig = CFG_ROW_MAJOR, template <class> class Target>
void Fixpipe(const Target<Dst>& dst, const LocalTensor<Src>& src, const LocalTensor<uint64_t>& table,
             const FixpipeParamsV220& params) {
  namespace abi = ::foothill::abi;
  static_assert(abi::kLeavesAs<Dst, Src>, "Fixpipe does not take these element types");
  const abi::Local parameters = table.place();
  abi::WriteSums("Fixpipe", dst.place(), abi::TypeOf<Dst>(), abi::TypedOf(src), &parameters, params,
                 kConfig.format == CO2Layout::ROW_MAJOR);
}

template <class Dst, class Src, template <class> class Target>
void DataCopy(const Target<Dst>& dst, const LocalTensor<Src>& src, const DataCopyCO12DstParams& params) {
  namespace abi = ::foothill::abi;
  static_assert(abi::kLeavesAs<Dst, Src>, "DataCopy does not take these element types out of CO1");
  abi::WriteSumsByRegisters("DataCopy", dst.place(), abi::TypeOf<Dst>(), abi::TypedOf(src), params);
}

inline void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint16_t dstNdStride) {
  ::foothill::abi::CubeRegisters& registers = ::foothill::abi::CubeRegistersOf("SetFixpipeNz2ndFlag");
  registers.matrix_count = ndNum;
  registers.source_matrix_stride = srcNdStride;
  registers.target_matrix_stride = dstNdStride;
}

inline void SetFixpipePreQuantFlag(uint64_t parameter) {
  ::foothill::abi::CubeRegistersOf("SetFixpipePreQuantFlag").quant_scalar = parameter;
}

// The parameters of the columns, at C2PIPE2GM.
template <class T, bool kIsForRelu = false>
void SetFixPipeConfig(const LocalTensor<T>& table, bool /*isUnitFlag*/ = false) {
  static_assert(!kIsForRelu, "Fixpipe has no ReLU with a slope for each column here");
  ::foothill::abi::CubeRegistersOf("SetFixPipeConfig").quant_table = table.place();
}

// The older chips' way to a bias: each 16 elements of the Unified Buffer become a fractal of equal rows in
// CO1.
template <class T>
void BroadCastVecToMM(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t blockCount,
                      uint8_t blockLen, uint8_t srcGap, uint8_t dstGap) {
  static_assert(::foothill::abi::kIsOneOf<T, half, float, int32_t>,
                "BroadCastVecToMM does not take this element type");
  ::foothill::abi::SpreadToFractals(dst.place(), src.place(), ::foothill::abi::TypeOf<T>(),
                                    {static_cast<uint16_t>(blockCount), blockLen, srcGap, dstGap});
}

}  // namespace AscendC
