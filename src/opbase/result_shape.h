// How the shape of a result that depends on data gets back to the caller's descriptor.
#pragma once

#include <mutex>

#include "base/types/view.h"

namespace foothill {

struct TensorDescriptor;

// A counted cell that a descriptor shares with the plans that write it, since either may go first.
class ResultShape {
 public:
  explicit ResultShape(TensorDescriptor& descriptor);

  // While it is held, no descriptor gets a new shape.
  static std::unique_lock<std::mutex> Lock();

  // The layout that the caller gave the descriptor.
  const Layout& room() const { return room_; }

  // From the thread that ran the step.
  void Set(const Layout& layout);
  // The descriptor is being destroyed.
  void Detach();

 private:
  Layout room_;
  TensorDescriptor* descriptor_;
};

}  // namespace foothill
