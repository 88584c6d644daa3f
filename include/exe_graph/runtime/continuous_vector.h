// The value of a list attribute.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

namespace gert {

class ContinuousVector {
 public:
  ContinuousVector() = default;
  template <class T>
  ContinuousVector(const T* values, size_t count) : size_(count), words_(count * sizeof(T) / 8 + 1) {
    if (count > 0) std::memcpy(words_.data(), values, count * sizeof(T));
  }

  size_t GetSize() const { return size_; }
  size_t GetCapacity() const { return size_; }
  const void* GetData() const { return words_.data(); }

 private:
  size_t size_ = 0;
  std::vector<uint64_t> words_;
};

// Another way to look at a ContinuousVector; it adds no members.
template <class T>
class TypedContinuousVector : public ContinuousVector {
 public:
  const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
};

}  // namespace gert
