// A device copies the next tile while it computes this one. Here the instructions run one after the other, so
// those that compute fetch what the next copies will most likely read, and the memory is not idle meanwhile.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "compute/core/traffic.h"

namespace foothill::ascendc {

class ReadAhead {
 public:
  // Work is cut into pieces of about this many bytes, with a Step before each.
  static constexpr int64_t kPiece = 2048;

  // If a copy from global memory starts where an earlier one ended, the next is expected to follow it too.
  void NoteCopy(const uint8_t* source, int64_t size) {
    const auto first = reinterpret_cast<uintptr_t>(source);
    auto* tensor = std::ranges::find(tensors_, first, &Tensor::expected);
    const bool follows = tensor != tensors_.end();
    if (!follows) tensor = &tensors_[new_tensors_++ % tensors_.size()];
    *tensor = {first + size, first + size, first + (follows ? 2 : 1) * size};
  }

  bool HasWork() const { return std::ranges::any_of(tensors_, &Tensor::HasWork); }

  // A CPU drops fetches when too many are under way.
  void Step(int64_t bytes = kPiece) {
    auto* tensor = std::ranges::find_if(tensors_, &Tensor::HasWork);
    if (tensor == tensors_.end()) return;
    const uintptr_t end = std::min(tensor->next + bytes, tensor->end);
    for (uintptr_t at = std::exchange(tensor->next, end); at < end; at += compute::kCacheLine)
      __builtin_prefetch(reinterpret_cast<const void*>(at), 0, 2);
  }

 private:
  // Addresses, which need not be valid.
  struct Tensor {
    bool HasWork() const { return next < end; }

    uintptr_t expected;
    uintptr_t next;  // to fetch
    uintptr_t end;
  };

  std::array<Tensor, 4> tensors_{};
  uint32_t new_tensors_ = 0;
};

}  // namespace foothill::ascendc
