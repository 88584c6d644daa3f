#include "ones_like.h"

#include "opdev/aicpu/aicpu_task.h"
#include "opdev/data_type_utils.h"
#include "opdev/make_op_executor.h"
#include "opdev/platform.h"

using namespace op;

namespace l0op {
namespace {

OP_TYPE_REGISTER(OnesLike);

std::vector<DataType> AiCoreDTypes() {
  std::vector<DataType> dtypes = {DT_FLOAT, DT_FLOAT16, DT_INT32, DT_INT8, DT_UINT8};
  const SocVersion soc = GetCurrentPlatformInfo().GetSocVersion();
  if (soc == SocVersion::ASCEND910B || soc == SocVersion::ASCEND910_93)
    dtypes.insert(dtypes.end(), {DT_BF16, DT_BOOL});
  return dtypes;
}

}  // namespace

std::vector<DataType> OnesLikeDTypes() {
  std::vector<DataType> dtypes = AiCoreDTypes();
  for (const DataType on_ai_cpu :
       {DT_BOOL, DT_INT16, DT_UINT16, DT_INT64, DT_DOUBLE, DT_COMPLEX64, DT_COMPLEX128}) {
    if (!CheckType(on_ai_cpu, dtypes)) dtypes.push_back(on_ai_cpu);
  }
  return dtypes;
}

const aclTensor* OnesLike(const aclTensor* self, aclOpExecutor* executor) {
  L0_DFX(OnesLike, self);
  aclTensor* out = executor->AllocTensor(self->GetDataType(), FORMAT_ND, FORMAT_ND);
  CHECK_RET(out != nullptr && INFER_SHAPE(OnesLike, OP_INPUT(self), OP_OUTPUT(out)) == ACLNN_SUCCESS,
            nullptr);
  const aclnnStatus status =
      CheckType(self->GetDataType(), AiCoreDTypes())
          ? ADD_TO_LAUNCHER_LIST_AICORE(OnesLike, OP_INPUT(self), OP_OUTPUT(out))
          : ADD_TO_LAUNCHER_LIST_AICPU(OnesLike, OP_ATTR_NAMES(), OP_INPUT(self), OP_OUTPUT(out));
  return status == ACLNN_SUCCESS ? out : nullptr;
}

}  // namespace l0op
