// libacl_op_compiler: running an operator by its name, and the options of a compiler that is not there.
#include <array>
#include <cstring>
#include <mutex>
#include <string>
#include <string_view>

#include "acl/acl_op_compiler.h"
#include "opbase/executor.h"
#include "ops/aclop/aclop.h"
#include "runtime/device.h"

using namespace foothill;

namespace {

class CompileOptions {
 public:
  CompileOptions() { values_[ACL_OP_JIT_COMPILE] = "disable"; }

  std::string Get(aclCompileOpt opt) {
    const std::lock_guard lock(mutex_);
    return At(opt);
  }

  void Set(aclCompileOpt opt, std::string value) {
    const std::lock_guard lock(mutex_);
    At(opt) = std::move(value);
  }

 private:
  std::string& At(aclCompileOpt opt) {
    if (static_cast<size_t>(opt) >= values_.size())
      Fail(ACL_ERROR_INVALID_PARAM, "opt is {}, which is no aclCompileOpt", opt);
    return values_[opt];
  }

  ForkSafeMutex mutex_;
  std::array<std::string, 64> values_;
};

}  // namespace

aclError aclopCompileAndExecute(const char* opType, int numInputs, const aclTensorDesc* const inputDesc[],
                                const aclDataBuffer* const inputs[], int numOutputs,
                                const aclTensorDesc* const outputDesc[], aclDataBuffer* const outputs[],
                                const aclopAttr* attr, aclopEngineType /*engineType*/,
                                aclopCompileType /*compileFlag*/, const char* /*opPath*/,
                                aclrtStream stream) {
  foothill::abi::PlannedAclop planned = {};
  const aclError status = ApiCall(__func__, [&] {
    const AclopCall call = {NotNull(opType, "opType"),
                            {"input", numInputs, inputDesc, inputs},
                            {"output", numOutputs, outputDesc, outputs},
                            attr};
    if (std::string_view(call.type) == "Identity") return LaunchIdentity(call, StreamOf(stream));
    planned = foothill::abi::PlanAclop(call);
  });
  return planned.executor != nullptr ? RunExecutor(planned.name, planned.executor, stream) : status;
}

aclError aclopCompileAndExecuteV2(const char* opType, int numInputs, aclTensorDesc* inputDesc[],
                                  aclDataBuffer* inputs[], int numOutputs, aclTensorDesc* outputDesc[],
                                  aclDataBuffer* outputs[], aclopAttr* attr, aclopEngineType engineType,
                                  aclopCompileType compileFlag, const char* opPath, aclrtStream stream) {
  return aclopCompileAndExecute(opType, numInputs, inputDesc, inputs, numOutputs, outputDesc, outputs, attr,
                                engineType, compileFlag, opPath, stream);
}

aclError aclSetCompileopt(aclCompileOpt opt, const char* value) {
  return ApiCall(__func__, [&] { Immortal<CompileOptions>().Set(opt, NotNull(value, "value")); });
}

size_t aclGetCompileoptSize(aclCompileOpt opt) {
  const auto length =
      ValueOr<size_t>(0, __func__, [&] { return Immortal<CompileOptions>().Get(opt).size(); });
  return length > 0 ? length + 1 : 0;
}

aclError aclGetCompileopt(aclCompileOpt opt, char* value, size_t length) {
  return ApiCall(__func__, [&] {
    const std::string text = Immortal<CompileOptions>().Get(opt);
    if (length <= text.size())
      Fail(ACL_ERROR_INVALID_PARAM, "length is {}, but the value needs {} bytes", length, text.size() + 1);
    std::memcpy(NotNull(value, "value"), text.c_str(), text.size() + 1);
  });
}
