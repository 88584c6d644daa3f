// The parameters of the cube unit's instructions, and of copies between local memories. Compiled kernels pass
// them to libascendcl, so their layouts never change.
//
// A fractal is 512 bytes: 16 rows of one block. In CO1 it is 16 x 16 elements of any size.
#pragma once

#include <stdint.h>

#include "../language.h"

namespace foothill::builtin {

// How Fixpipe converts. A mode that starts with V takes a parameter for each column.
enum QuantMode_t : uint8_t {
  NoQuant = 0,
  F322F16 = 1,
  VREQ8 = 8,
  REQ8 = 9,
  VDEQF16 = 10,
  DEQF16 = 11,
  F322BF16 = 16,
  VQF322B8_PRE = 23,
  QF322B8_PRE = 24
};

}  // namespace foothill::builtin

namespace AscendC {

using ::foothill::builtin::QuantMode_t;

// The "strides" are gaps, from the end of one row to the start of the next. In DataCopy all is in blocks of
// 32 bytes. In DataCopyPad, blockLen and the gap in global memory are in bytes.
struct DataCopyParams {
  DataCopyParams() = default;
  DataCopyParams(uint16_t count, uint16_t length, uint16_t sourceGap, uint16_t targetGap)
      : blockCount(count), blockLen(length), srcStride(sourceGap), dstStride(targetGap) {}

  uint16_t blockCount = 1;
  uint16_t blockLen = 0;
  uint16_t srcStride = 0;
  uint16_t dstStride = 0;
};

enum class BlockMode : uint8_t { BLOCK_MODE_NORMAL, BLOCK_MODE_MATRIX, BLOCK_MODE_VECTOR };
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

// For copies between CO1 and the Unified Buffer; others ignore it. The length, and the gap in CO1, count
// fractals in BLOCK_MODE_MATRIX and rows of 16 elements in BLOCK_MODE_VECTOR. DEQ takes the bits of a half,
// and DEQ8 and DEQ16 a parameter as Fixpipe does. The V modes take 16 of those from the Unified Buffer.
struct DataCopyEnhancedParams {
  DataCopyEnhancedParams() = default;
  DataCopyEnhancedParams(BlockMode mode, DeqScale scale, uint64_t value, uint8_t storeMode, bool relu,
                         pad_t pad, uint64_t tableAddress)
      : blockMode(mode),
        deqScale(scale),
        deqValue(value),
        sidStoreMode(storeMode),
        isRelu(relu),
        padMode(pad),
        deqTensorAddr(tableAddress) {}

  BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
  DeqScale deqScale = DeqScale::DEQ_NONE;
  uint64_t deqValue = 0;
  uint8_t sidStoreMode = 0;
  bool isRelu = false;
  pad_t padMode = PAD_NONE;
  uint64_t deqTensorAddr = 0;
};

// ndNum matrices of nValue rows and dValue columns. Block c of row n goes to block
// c * dstNzC0Stride + n * dstNzNStride, and the last is filled up with zeros. The other strides count
// elements.
struct Nd2NzParams {
  Nd2NzParams() = default;
  Nd2NzParams(uint16_t matrices, uint16_t rows, uint16_t cols, uint16_t srcMatrix, uint16_t srcRow,
              uint16_t dstStrip, uint16_t dstRow, uint16_t dstMatrix)
      : ndNum(matrices),
        nValue(rows),
        dValue(cols),
        srcNdMatrixStride(srcMatrix),
        srcDValue(srcRow),
        dstNzC0Stride(dstStrip),
        dstNzNStride(dstRow),
        dstNzMatrixStride(dstMatrix) {}

  uint16_t ndNum = 0;
  uint16_t nValue = 0;
  uint16_t dValue = 0;
  uint16_t srcNdMatrixStride = 0;
  uint16_t srcDValue = 0;
  uint16_t dstNzC0Stride = 0;
  uint16_t dstNzNStride = 0;
  uint16_t dstNzMatrixStride = 0;
};

// The way back, from strips of 16 columns that are srcNStride rows apart. srcNdMatrixStride counts 256
// elements, and the strides of dst count elements.
struct Nz2NdParamsFull {
  Nz2NdParamsFull() = default;
  Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t cols, uint16_t srcMatrix, uint16_t srcStrip,
                  uint16_t dstRow, uint16_t dstMatrix)
      : ndNum(matrices),
        nValue(rows),
        dValue(cols),
        srcNdMatrixStride(srcMatrix),
        srcNStride(srcStrip),
        dstDStride(dstRow),
        dstNdMatrixStride(dstMatrix) {}

  uint16_t ndNum = 1;
  uint16_t nValue = 0;
  uint16_t dValue = 0;
  uint16_t srcNdMatrixStride = 1;
  uint16_t srcNStride = 0;
  uint16_t dstDStride = 0;
  uint16_t dstNdMatrixStride = 1;
};

// Repeat r moves the fractal startIndex + r * srcStride (minus, with addrMode 1) to the fractal r * (1 +
// dstGap).
struct LoadData2DParams {
  LoadData2DParams() = default;
  LoadData2DParams(uint16_t start, uint8_t repeats, uint16_t stride, uint8_t unused, uint16_t gap,
                   bool transposes, uint8_t mode)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(stride),
        sid(unused),
        dstGap(gap),
        ifTranspose(transposes),
        addrMode(mode) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint8_t sid = 0;
  uint16_t dstGap = 0;
  bool ifTranspose = false;
  uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

// startIndex and srcStride count squares: one fractal of 16 bits, two of 8 or 32 bits, four of int4b_t.
// Fractal q of the transposed square r goes to the fractal r * (1 + dstGap) + q * (1 + dstFracGap).
struct LoadData2dTransposeParams {
  LoadData2dTransposeParams() = default;
  LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap,
                            uint16_t fractalGap, uint8_t mode = 0)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(stride),
        dstGap(gap),
        dstFracGap(fractalGap),
        addrMode(mode) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint16_t dstGap = 0;
  uint16_t dstFracGap = 0;
  uint8_t addrMode = 0;
};

// Image to columns. The image is [C1, l1H, l1W, C0], with padList on its left, right, top and bottom. Its
// matrix has a row for each output pixel, and the columns (c1, kh, kw, c0). The call loads mExtension rows
// from mStartPt on, and kExtension columns from kStartPt on.
template <class T>
struct LoadData3DParamsV2 {
  LoadData3DParamsV2() = default;
  LoadData3DParamsV2(const uint8_t* pads, uint16_t height, uint16_t width, uint16_t channels, uint16_t cols,
                     uint16_t rows, uint16_t col, uint16_t row, uint8_t stepW, uint8_t stepH, uint8_t tapsW,
                     uint8_t tapsH, uint8_t dilationW, uint8_t dilationH, bool transposes, bool isSmallK,
                     T filler, bool isWide = false, bool isHigh = false, bool usesOtherImage = false)
      : padList{pads[0], pads[1], pads[2], pads[3]},
        l1H(height),
        l1W(width),
        channelSize(channels),
        kExtension(cols),
        mExtension(rows),
        kStartPt(col),
        mStartPt(row),
        strideW(stepW),
        strideH(stepH),
        filterW(tapsW),
        filterH(tapsH),
        dilationFilterW(dilationW),
        dilationFilterH(dilationH),
        enTranspose(transposes),
        enSmallK(isSmallK),
        padValue(filler),
        filterSizeW(isWide),
        filterSizeH(isHigh),
        fMatrixCtrl(usesOtherImage) {}

  uint8_t padList[4] = {};
  uint16_t l1H = 0;
  uint16_t l1W = 0;
  uint16_t channelSize = 0;
  uint16_t kExtension = 0;
  uint16_t mExtension = 0;
  uint16_t kStartPt = 0;
  uint16_t mStartPt = 0;
  uint8_t strideW = 1;
  uint8_t strideH = 1;
  uint8_t filterW = 1;
  uint8_t filterH = 1;
  uint8_t dilationFilterW = 1;
  uint8_t dilationFilterH = 1;
  bool enTranspose = false;
  bool enSmallK = false;
  T padValue = {};
  bool filterSizeW = false;  // adds 256 to filterW
  bool filterSizeH = false;
  bool fMatrixCtrl = false;  // the image is the one that SetFmatrix gave for FMATRIX_RIGHT
};

// The same for the image of SetFmatrix. From the lowest bits up, extConfig has kExtension, mExtension,
// kStartPt and mStartPt, and filterConfig has a byte for each of strideW to dilationFilterH.
struct LoadData3DParamsV2Pro {
  // No aggregate, so that a list in braces is the parameters of another form.
  LoadData3DParamsV2Pro() {}  // NOLINT(modernize-use-equals-default)

  uint16_t channelSize = 0;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
  uint64_t extConfig = 0;
  uint64_t filterConfig = 0x010101010101;
};

// The older chips' form. A repeat loads one fractal: 16 windows from the one at (leftTopH, leftTopW) on, and
// of each the tap (c1Index, fetchFilterH, fetchFilterW). With repeatMode 0 the next repeat takes the next
// tap, and with 1 the next 16 windows. The fractals of dst are jumpStride apart.
template <class T>
struct LoadData3DParamsV1 {
  LoadData3DParamsV1() = default;
  LoadData3DParamsV1(const uint8_t* pads, uint16_t height, uint16_t width, uint16_t c1, uint8_t tapW,
                     uint8_t tapH, int16_t left, int16_t top, uint8_t stepW, uint8_t stepH, uint8_t tapsW,
                     uint8_t tapsH, uint8_t dilationW, uint8_t dilationH, uint8_t jump, uint8_t mode,
                     uint8_t repeats, uint8_t isSmallC, T filler)
      : padList{pads[0], pads[1], pads[2], pads[3]},
        l1H(height),
        l1W(width),
        c1Index(c1),
        fetchFilterW(tapW),
        fetchFilterH(tapH),
        leftTopW(left),
        leftTopH(top),
        strideW(stepW),
        strideH(stepH),
        filterW(tapsW),
        filterH(tapsH),
        dilationFilterW(dilationW),
        dilationFilterH(dilationH),
        jumpStride(jump),
        repeatMode(mode),
        repeatTime(repeats),
        cSize(isSmallC),
        padValue(filler) {}

  uint8_t padList[4] = {};
  uint16_t l1H = 0;
  uint16_t l1W = 0;
  uint16_t c1Index = 0;
  uint8_t fetchFilterW = 0;
  uint8_t fetchFilterH = 0;
  int16_t leftTopW = 0;
  int16_t leftTopH = 0;
  uint8_t strideW = 1;
  uint8_t strideH = 1;
  uint8_t filterW = 1;
  uint8_t filterH = 1;
  uint8_t dilationFilterW = 1;
  uint8_t dilationFilterH = 1;
  uint8_t jumpStride = 1;
  uint8_t repeatMode = 0;
  uint8_t repeatTime = 0;
  uint8_t cSize = 0;
  T padValue = {};
};

// Without these, the image and the filler are those that SetFmatrix and SetLoadDataPaddingValue gave.
struct IsResetLoad3dConfig {
  constexpr IsResetLoad3dConfig(bool setsImage = true, bool setsFiller = true)
      : isSetFMatrix(setsImage), isSetPadding(setsFiller) {}

  bool isSetFMatrix;
  bool isSetPadding;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG;

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

// blockNum and dstGap count blocks in L1, and fractals in L0A and L0B.
template <class T>
struct InitConstValueParams {
  InitConstValueParams() = default;
  InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
      : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}
  InitConstValueParams(uint16_t repeats, T value) : InitConstValueParams(repeats, 1, 0, value) {}

  uint16_t repeatTimes = 0;
  uint16_t blockNum = 0;
  uint16_t dstGap = 0;
  T initValue = {};
};

// C starts from 0 if cmatrixInitVal is set and isBias is not. Else it starts from itself, or with
// cmatrixSource from the start of the bias table. A unitFlag of 2 or 3, here and in Fixpipe, stands in for
// the flags between the two.
struct MmadParams {
  MmadParams() = default;
  MmadParams(uint16_t rows, uint16_t cols, uint16_t depth, bool accumulates, int32_t offset, bool isSparse,
             bool winogradA, bool winogradB)
      : m(rows),
        n(cols),
        k(depth),
        isBias(accumulates),
        fmOffset(offset),
        enSsparse(isSparse),
        enWinogradA(winogradA),
        enWinogradB(winogradB) {}
  MmadParams(uint16_t rows, uint16_t cols, uint16_t depth, uint8_t flag, bool fromBias, bool fromZero)
      : m(rows), n(cols), k(depth), unitFlag(flag), cmatrixSource(fromBias), cmatrixInitVal(fromZero) {}

  uint16_t m = 0;
  uint16_t n = 0;
  uint16_t k = 0;
  bool isBias = false;
  int32_t fmOffset = 0;
  bool enSsparse = false;
  bool enWinogradA = false;
  bool enWinogradB = false;
  uint8_t unitFlag = 0;
  bool kDirectionAlign = false;  // a float A has its k rounded up to 16
  bool cmatrixSource = false;
  bool cmatrixInitVal = true;
};

// The strips of 16 columns in CO1 are srcStride rows apart, and the matrices srcNdStride KiB. For rows,
// dstStride and dstNdStride count elements. For fractals, dstStride counts the blocks from one strip to the
// next.
struct FixpipeParamsV220 {
  FixpipeParamsV220() = default;
  FixpipeParamsV220(uint16_t cols, uint16_t rows, uint16_t srcStrip, uint32_t dstStep, bool relu)
      : nSize(cols), mSize(rows), srcStride(srcStrip), dstStride(dstStep), reluEn(relu) {}
  FixpipeParamsV220(uint16_t cols, uint16_t rows, uint16_t srcStrip, uint32_t dstStep, bool relu,
                    QuantMode_t mode, int64_t parameter, uint16_t matrices, uint16_t srcMatrix,
                    uint16_t dstMatrix, uint8_t flag)
      : nSize(cols),
        mSize(rows),
        srcStride(srcStrip),
        dstStride(dstStep),
        quantPre(mode),
        deqScalar(static_cast<uint64_t>(parameter)),
        ndNum(matrices),
        srcNdStride(srcMatrix),
        dstNdStride(dstMatrix),
        reluEn(relu),
        unitFlag(flag) {}

  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint16_t srcStride = 0;
  uint32_t dstStride = 0;
  QuantMode_t quantPre = NoQuant;
  // Bits 13 to 31 are the upper bits of a float scale, and 37 to 45 a signed offset for results of 8 bits.
  uint64_t deqScalar = 0;
  uint16_t ndNum = 1;
  uint16_t srcNdStride = 0;
  uint16_t dstNdStride = 0;
  bool reluEn = false;
  uint8_t unitFlag = 0;
  bool isChannelSplit = false;  // fractals of float have 8 columns
};

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR };
struct FixpipeConfig {
  CO2Layout format;
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};

// Fixpipe as a DataCopy. Its other parameters are those that SetFixpipeNz2ndFlag, SetFixpipePreQuantFlag and
// SetFixPipeConfig gave.
struct DataCopyCO12DstParams {
  DataCopyCO12DstParams() = default;
  DataCopyCO12DstParams(uint16_t cols, uint16_t rows, uint32_t dstStep, uint16_t srcStrip, QuantMode_t mode,
                        uint8_t relu, bool splitsChannels, bool toRows)
      : nSize(cols),
        mSize(rows),
        dstStride(dstStep),
        srcStride(srcStrip),
        quantPre(mode),
        reluPre(relu),
        channelSplit(splitsChannels),
        nz2ndEn(toRows) {}

  uint8_t sid = 0;
  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint32_t dstStride = 0;
  uint16_t srcStride = 0;
  uint8_t unitFlag = 0;
  QuantMode_t quantPre = NoQuant;
  uint8_t reluPre = 0;
  bool channelSplit = false;
  bool nz2ndEn = false;
};

}  // namespace AscendC
