#pragma once

#include <array>
#include <cstdint>

#include "base/system/buffer.h"
#include "base/types/view.h"

namespace foothill::compute {

// The values of an index tensor that is not empty, as int64.
class CheckedIndices {
 public:
  // Throws a fault for the first value that is not in [0, extent).
  CheckedIndices(const View& index, int64_t extent);
  CheckedIndices(const CheckedIndices&) = delete;
  CheckedIndices& operator=(const CheckedIndices&) = delete;

  const View& view() const { return view_; }

 private:
  std::array<int64_t, 64> few_;
  Buffer many_;
  View view_;
};

}  // namespace foothill::compute
