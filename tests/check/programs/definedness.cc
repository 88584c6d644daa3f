// Undefined values are followed to the element, whatever the defined ones are.
#include <sys/resource.h>

#include <cstdlib>

#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_exp.h"
#include "aclnnop/aclnn_foreach_add_list_v2.h"
#include "aclnnop/aclnn_index_copy.h"
#include "aclnnop/aclnn_index_select.h"
#include "aclnnop/aclnn_masked_fill_scalar.h"
#include "aclnnop/aclnn_masked_select.h"
#include "aclnnop/aclnn_nonzero.h"
#include "aclnnop/aclnn_permute.h"
#include "aclnnop/aclnn_slice.h"
#include "aclnnop/aclnn_softmax_backward.h"
#include "aclnnop/aclnn_tril.h"
#include "aclnnop/aclnn_uniform.h"
#include "aclnnop/aclnn_zero.h"
#include "foothill/testing/device_tensor.h"
#include "kernel.h"

namespace {

uint8_t* PartlyWritten(size_t size, size_t written, int value = 0) {
  uint8_t* memory = Fresh(size);
  aclrtMemset(memory, written, value, written);
  return memory;
}

__global__ __aicore__ void StoreBytes(GM_ADDR y, int count, int value) {
  for (int index = 0; index < count; ++index) y[index] = static_cast<uint8_t>(value);
}

}  // namespace

// Of a 4 x 4 matrix, row 0 is written, and so column 0 of its transpose.
CASE(TransposedGap, "uninitialized") {
  const int64_t order[] = {1, 0};
  aclIntArray* dims = aclCreateIntArray(order, 2);
  uint8_t* y = Zeros(64);
  RUN(Permute, nullptr, Matrix(PartlyWritten(64, 16), 4, 4), dims, Matrix(y, 4, 4));
  RUN(InplaceExp, nullptr, Tensor(y + (fixed ? 0 : 4), 4, ACL_FLOAT, 4));  // reported
  aclDestroyIntArray(dims);
}

CASE(SlicedAndConvertedGap, "uninitialized") {
  uint8_t* y = Fresh(32);
  uint8_t* z = Fresh(8);
  RUN(Slice, nullptr, Tensor(PartlyWritten(64, 32), 16), 0, 0, 16, 2, Tensor(y, 8));
  RUN(Cast, nullptr, Tensor(y, 8), ACL_INT8, Tensor(z, 8, ACL_INT8));
  aclrtSynchronizeStream(nullptr);
  aclrtMemcpy(Host(), 8, z, fixed ? 4 : 5, kToHost);  // reported
}

CASE(TriangleThatKeepsAGap, "uninitialized") {
  uint8_t* x = PartlyWritten(16, 4);
  aclrtMemset(x + 8, 8, 0, 8);
  RUN(InplaceTril, nullptr, Matrix(x, 2, 2), fixed ? 0 : 1);
  RUN(InplaceExp, nullptr, Tensor(x, 4));  // reported
}

CASE(PastTheEndOfAResizedOutput, "uninitialized") {
  uint8_t* positions = Fresh(32);
  RUN(Nonzero, nullptr, Tensor(Indices({0, 3, 0, 1}), 4, ACL_INT64), Matrix(positions, 4, 1, ACL_INT64));
  aclrtSynchronizeStream(nullptr);
  aclrtMemcpy(Host(), 32, positions, fixed ? 16 : 24, kToHost);  // reported
}

// The mask is the lowest byte of each index. What the output held before stays defined past the result.
CASE(SelectedGap, "uninitialized") {
  uint8_t* y = Zeros(16);
  aclTensor* mask = Tensor(Indices({1, 1, fixed ? 0 : 1, 0}), 4, ACL_BOOL, 8);
  RUN(MaskedSelect, nullptr, Tensor(PartlyWritten(16, 8), 4), mask, Tensor(y, 4));
  RUN(InplaceExp, nullptr, Tensor(y, 4));  // reported
}

CASE(GapInAComposite, "uninitialized") {
  uint8_t* grad = Fresh(64);
  uint8_t* out = Fresh(64);
  RUN(InplaceUniform, nullptr, Tensor(grad, fixed ? 16 : 15), 0, 1, 1, 0);
  RUN(SoftmaxBackward, nullptr, Tensor(grad, 16), Tensor(Zeros(64), 16), 0, Tensor(out, 16));  // reported
  RUN(InplaceExp, nullptr, Tensor(out, 16));
}

// The second member's input is copied before the first's output overwrites a part of it.
CASE(CorrectListsThatOverlap, "") {
  uint8_t* first = Zeros(64);
  uint8_t* second = Zeros(16384);
  const aclTensor* inputs[] = {NewTensor(first, 16), NewTensor(second, 4096)};
  const aclTensor* outputs[] = {NewTensor(second, 16), NewTensor(Fresh(16384), 4096)};
  aclTensorList* x = aclCreateTensorList(inputs, 2);
  aclTensorList* out = aclCreateTensorList(outputs, 2);
  RUN(ForeachAddListV2, nullptr, x, x, Zero(), out);
  aclDestroyTensorList(x);
  aclDestroyTensorList(out);
}

CASE(MaskThatLeavesAGap, "uninitialized") {
  uint8_t* x = PartlyWritten(64, 32);
  uint8_t* mask = Zeros(16);
  aclrtMemset(mask + 8, 8, 1, fixed ? 8 : 7);
  RUN(InplaceMaskedFillScalar, nullptr, Tensor(x, 16), Tensor(mask, 16, ACL_BOOL), Zero());
  RUN(InplaceExp, nullptr, Tensor(x, 16));  // reported
}

CASE(MaskNeverWritten, "uninitialized") {
  aclTensor* mask = Tensor(PartlyWritten(16, fixed ? 16 : 15), 16, ACL_BOOL);
  RUN(InplaceMaskedFillScalar, nullptr, Tensor(Zeros(64), 16), mask, Zero());  // reported
}

CASE(IndicesNeverWritten, "uninitialized") {
  aclTensor* index = Tensor(PartlyWritten(16, fixed ? 16 : 8), 2, ACL_INT64);
  RUN(IndexSelect, nullptr, Tensor(Zeros(64), 16), 0, index, Tensor(Fresh(8), 2));  // reported
}

CASE(RowOfACacheNeverAppended, "uninitialized") {
  aclTensor* cache = Matrix(Fresh(8 * 3), 8, 3, ACL_INT8);
  uint8_t* rows = Fresh(6);
  RUN(InplaceIndexCopy, nullptr, cache, 0, Tensor(Indices({1, 5}), 2, ACL_INT64),
      Matrix(Zeros(6), 2, 3, ACL_INT8));
  RUN(IndexSelect, nullptr, cache, 0, Tensor(Indices({5, fixed ? 1 : 2}), 2, ACL_INT64),
      Matrix(rows, 2, 3, ACL_INT8));
  aclrtSynchronizeStream(nullptr);
  aclrtMemcpy(Host(), 6, rows, 6, kToHost);  // reported
}

CASE(GapInAViewOfManyRuns, "uninitialized") {
  constexpr int64_t kCount = 100000;
  uint8_t* x = Fresh(8 * kCount);
  RUN(InplaceZero, nullptr, Tensor(x, fixed ? kCount : kCount - 1, ACL_FLOAT, 2));
  RUN(InplaceExp, nullptr, Tensor(x, kCount, ACL_FLOAT, 2));  // reported
}

CASE(RawStoresStopShort, "uninitialized") {
  uint8_t* y = Fresh(1000);
  LAUNCH(StoreBytes, 1)(y, fixed ? 1000 : 996, 1);
  aclrtSynchronizeStream(nullptr);
  aclrtMemcpy(Host(), 1000, y, 1000, kToHost);  // reported
}

CASE(TestHelpersOutputNeverWritten, "uninitialized") {
  const foothill::testing::DeviceTensor out(ACL_FLOAT16, {1});
  LAUNCH(StoreBytes, 1)(static_cast<uint8_t*>(out.data()), fixed ? 2 : 0, 0xCD);
  aclrtSynchronizeStream(nullptr);
  aclrtMemcpy(Host(), 2, out.data(), 2, kToHost);  // reported
}

KERNEL_CASE(OffsetsNeverWritten, "uninitialized", 1) {
  TPipe pipe;
  const LocalTensor<int32_t> offsets = Tile(pipe).ReinterpretCast<int32_t>();
  Duplicate(offsets, 0, fixed ? 8 : 7);
  Gather(Tile(pipe), TileOfOnes(pipe), offsets.ReinterpretCast<uint32_t>(), 0, 8);  // reported
}

CASE(CorrectDataOfEveryValue, "") {
  aclTensor* index = Tensor(Indices({0}), 1, ACL_INT64);
  for (int value = 0; value < 256; ++value) {
    uint8_t* row = Fresh(16);
    uint8_t* stored = Fresh(64);
    RUN(IndexSelect, nullptr, Matrix(PartlyWritten(32, 16, value), 2, 16, ACL_INT8), 0, index,
        Matrix(row, 1, 16, ACL_INT8));
    const int count = 1 + value % 3 * 8;
    LAUNCH(StoreBytes, 1)(stored, count, value);
    aclrtSynchronizeStream(nullptr);
    aclrtMemcpy(Host(), 16, row, 16, kToHost);
    aclrtMemcpy(Host() + 16, count, stored, count, kToHost);
    if (Host()[15] != value || Host()[15 + count] != value) std::exit(4);
  }
}

// Each allocation has a little written by a fill, a kernel and an indexing operator.
CASE(CorrectUntouchedMemory, "") {
  constexpr int64_t kSize = 256 << 20;
  const auto peak = [] {
    rusage usage = {};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss * 1024;
  };
  const int64_t before = peak();
  aclTensor* index = Tensor(Indices({1000}), 1, ACL_INT64);
  for (int each = 0; each < 3; ++each) {
    uint8_t* x = PartlyWritten(kSize, 64);
    RUN(InplaceIndexCopy, nullptr, Matrix(x, kSize / 256, 64), 0, index, Matrix(Zeros(256), 1, 64));
    LAUNCH(StoreBytes, 1)(x + kSize / 2, 64, 1);
    aclrtSynchronizeStream(nullptr);
  }
  if (peak() - before > kSize) std::exit(4);
}
