// The part of a tensor descriptor that only authored operators use.
#pragma once

#include <memory>

#include "base/system/buffer.h"
#include "opbase/descriptors.h"

namespace foothill {

class Recording;

// The memory that a tensor and its views share.
struct Storage {
  enum class Kind : uint8_t { kCallers, kWorkspace, kHost };

  Kind kind = Kind::kCallers;
  const Recording* owner = nullptr;  // of workspace memory
  Buffer host_bytes{};
  uint64_t host_size = 0;
};

struct TensorDetails {
  explicit TensorDetails(const TensorDescriptor& tensor);

  void FollowView(const TensorDescriptor& tensor);

  op::Shape view_shape;
  op::Strides strides;
  op::Shape storage_shape;
  op::Shape original_shape;
  op::Format view_format;
  op::Format original_format;
  std::shared_ptr<Storage> storage;
};

inline std::span<const int64_t> ExtentsOf(const op::Shape& shape) { return {&shape[0], shape.GetDimNum()}; }

// A descriptor with a defect is not contiguous.
bool IsContiguous(const TensorDescriptor& tensor);

inline bool HasPrivateFormat(const TensorDescriptor& tensor) {
  return tensor.format != ACL_FORMAT_UNDEFINED && abi::IsPrivate(static_cast<op::Format>(tensor.format));
}

// As inference and tiling see it. Outside private formats the storage shape is the view's, whatever the
// caller described: clients give the length of their whole allocation there.
gert::Tensor Describe(const TensorDescriptor& tensor);

// Converts values to `target`, and stores them from element `first` of that type in a host tensor's storage.
// Throws before it writes.
void WriteHostValues(const TensorDescriptor& tensor, int64_t first, const void* values,
                     abi::SourceType source, uint64_t count, DType target);

}  // namespace foothill
