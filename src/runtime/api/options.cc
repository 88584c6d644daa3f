// libascendcl: options that clients set at start-up. Most change nothing on a CPU.
#include <array>
#include <atomic>

#include "acl/acl_rt.h"
#include "runtime/api/arguments.h"
#include "runtime/device.h"
#include "runtime/overflow_mode.h"

using namespace foothill;

namespace {

std::atomic<int64_t>& SystemOption(aclSysParamOpt opt) {
  static std::array<std::atomic<int64_t>, ACL_OPT_STRONG_CONSISTENCY + 1> values = {};
  CheckEnum("opt", opt, ACL_OPT_STRONG_CONSISTENCY, "aclSysParamOpt");
  return values[opt];
}

void CheckOptionValue(aclSysParamOpt opt, int64_t value) {
  SystemOption(opt);
  const int highest = opt == ACL_OPT_DETERMINISTIC ? 3 : 1;
  if (value < 0 || value > highest)
    Fail(ACL_ERROR_INVALID_PARAM, "value is {}, but must be from 0 to {}", value, highest);
}

}  // namespace

aclError aclrtSetSysParamOpt(aclSysParamOpt opt, int64_t value) {
  return ApiCall(__func__, [&] {
    CheckOptionValue(opt, value);
    SystemOption(opt) = value;
  });
}

aclError aclrtGetSysParamOpt(aclSysParamOpt opt, int64_t* value) {
  return ApiCall(__func__, [&] { *NotNull(value, "value") = SystemOption(opt); });
}

aclError aclrtCtxSetSysParamOpt(aclSysParamOpt opt, int64_t value) {
  return ApiCall(__func__, [&] {
    CurrentContext();
    CheckOptionValue(opt, value);
  });
}

aclError aclrtSetDeviceSatMode(aclrtFloatOverflowMode mode) {
  return ApiCall(__func__, [&] {
    CheckEnum("mode", mode, ACL_RT_OVERFLOW_MODE_INFNAN, "aclrtFloatOverflowMode");
    SetSaturates(mode == ACL_RT_OVERFLOW_MODE_SATURATION);
  });
}

aclError aclrtGetDeviceSatMode(aclrtFloatOverflowMode* mode) {
  return ApiCall(__func__, [&] {
    *NotNull(mode, "mode") = Saturates() ? ACL_RT_OVERFLOW_MODE_SATURATION : ACL_RT_OVERFLOW_MODE_INFNAN;
  });
}

aclError aclrtSetOpExecuteTimeOut(uint32_t /*timeout*/) {
  return ApiCall(__func__, [] {});
}

aclError aclrtSetOpWaitTimeout(uint32_t /*timeout*/) {
  return ApiCall(__func__, [] {});
}

aclError aclrtSetStreamOverflowSwitch(aclrtStream stream, uint32_t flag) {
  return ApiCall(__func__, [&] {
    StreamOf(stream);
    if (flag > 1) Fail(ACL_ERROR_INVALID_PARAM, "flag is {}, but must be 0 or 1", flag);
  });
}

aclError aclrtSetStreamAttribute(aclrtStream stream, aclrtStreamAttr stmAttrType,
                                 aclrtStreamAttrValue* value) {
  return ApiCall(__func__, [&] {
    StreamOf(stream);
    CheckEnum("stmAttrType", stmAttrType, ACL_STREAM_ATTR_CACHE_OP_INFO, "aclrtStreamAttr",
              ACL_STREAM_ATTR_FAILURE_MODE);
    NotNull(value, "value");
  });
}
