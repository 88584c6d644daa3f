#include "kernel_operator_list_tensor_intf.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void accumulate(GM_ADDR parts, GM_ADDR total, GM_ADDR total_ref,
                                                 GM_ADDR workspace, GM_ADDR) {
  const ListTensorDesc list(parts);
  uint64_t extents[8];
  TensorDesc<float> member;
  member.SetShapeAddr(extents);
  list.GetDesc(member, GetBlockIdx());
  uint64_t count = 1;
  for (uint32_t axis = 0; axis < member.GetDim(); ++axis) count *= member.GetShape(axis);
  float sum = 0;
  for (uint64_t index = 0; index < count; ++index) sum += member.GetDataObj().GetValue(index);

  ASSERT(GetSysWorkSpacePtr() == workspace);
  GlobalTensor<float> sums;
  sums.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(GetUserWorkspace(workspace)));
  sums.SetValue(GetBlockIdx(), sum);
  SyncAll();
  if (GetBlockIdx() != 0) return;
  sum = *reinterpret_cast<__gm__ float*>(total);
  for (uint32_t index = 0; index < list.GetSize(); ++index) sum += sums.GetValue(index);
  *reinterpret_cast<__gm__ float*>(total_ref) = sum;
}
