#include "opbase/result_shape.h"

#include "opbase/descriptors.h"

namespace foothill {

ResultShape::ResultShape(TensorDescriptor& descriptor) : room_(descriptor.layout), descriptor_(&descriptor) {}

std::unique_lock<std::mutex> ResultShape::Lock() {
  struct ShapeMutex : ForkSafeMutex {};
  return std::unique_lock<std::mutex>(Immortal<ShapeMutex>());
}

void ResultShape::Set(const Layout& layout) {
  const auto lock = Lock();
  if (descriptor_ != nullptr) descriptor_->SetView(layout.shape.extents(), layout.strides.data());
}

void ResultShape::Detach() {
  const auto lock = Lock();
  descriptor_ = nullptr;
}

}  // namespace foothill
