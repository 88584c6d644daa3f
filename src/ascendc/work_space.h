// Host memory that instructions compute in. A fault unwinds nothing, so the core owns it.
#pragma once

#include <utility>
#include <vector>

#include "base/system/buffer.h"
#include "base/types/view.h"

namespace foothill::ascendc {

class WorkSpace {
 public:
  // What it takes is given back when it ends. Frames nest.
  class Frame {
   public:
    explicit Frame(WorkSpace& space) : space_(space), first_(space.used_) {}
    ~Frame() { space_.used_ = first_; }
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;

    // Uninitialised.
    std::byte* Take(size_t size) {
      if (space_.used_ == space_.pieces_.size()) space_.pieces_.emplace_back();
      auto& [buffer, capacity] = space_.pieces_[space_.used_++];
      if (buffer == nullptr || capacity < size) {
        buffer = AllocateBuffer(size + 1);
        capacity = size;
      }
      return buffer.get();
    }

    View TakeMatrix(DType dtype, int64_t rows, int64_t cols) {
      return {Take(rows * cols * SizeOf(dtype)), dtype, Layout::Dense(Shape::Of({rows, cols}))};
    }

   private:
    WorkSpace& space_;
    size_t first_;
  };

  // Between blocks. An idle core keeps only the small pieces.
  void Trim() {
    used_ = 0;
    std::erase_if(pieces_, [](const auto& piece) { return piece.second > 256 * kKiB; });
  }

 private:
  std::vector<std::pair<Buffer, size_t>> pieces_;
  size_t used_ = 0;
};

}  // namespace foothill::ascendc
