// The boundary of the C++ functions that operators call. Like ApiCall, but a failure is logged, so that the
// operator's own checks add to the error text and do not replace it.
#pragma once

#include "opbase/authoring/operator_log.h"
#include "opbase/recording.h"

namespace foothill {

// A failure gives null, or 0.
template <class Body>
auto Logged(const char* function, const Body& body) noexcept -> decltype(body()) {
  try {
    return body();
  } catch (...) {
    LogCurrentError(function);
    return decltype(body())();
  }
}

// For what records work: a failure also spoils the executor.
inline aclnnStatus Recorded(const char* function, aclOpExecutor* executor,
                            FunctionRef<void(Recording&)> body) noexcept {
  try {
    Recording& recording = Recording::Of(*NotNull(executor, "executor", ACLNN_ERR_PARAM_NULLPTR));
    try {
      body(recording);
    } catch (...) {
      recording.Spoil(CurrentError());
      throw;
    }
    return ACLNN_SUCCESS;
  } catch (...) {
    return LogCurrentError(function);
  }
}

}  // namespace foothill
