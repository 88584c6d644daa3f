// The members of a DYNAMIC input or output, whose kernel argument points at a table of 64-bit words: the
// table's size in bytes up to its addresses; for each member, its rank (with the number of members in the
// high half of the first) and its extents; and the addresses.
#pragma once

#include "kernel_operator.h"

namespace AscendC {

template <class T>
class TensorDesc {
 public:
  // Where GetDesc puts the extents. It needs room for the rank.
  void SetShapeAddr(uint64_t* extents) { extents_ = extents; }

  uint64_t GetDim() const { return rank_; }
  uint64_t GetIndex() const { return index_; }
  uint64_t GetShape(uint32_t axis) const { return axis < rank_ ? extents_[axis] : 0; }
  __gm__ T* GetDataPtr() const { return data_; }

  GlobalTensor<T> GetDataObj() const {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_);
    return tensor;
  }

 private:
  friend class ListTensorDesc;

  uint64_t* extents_ = nullptr;
  uint64_t rank_ = 0;
  uint64_t index_ = 0;
  T* data_ = nullptr;
};

class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  ListTensorDesc(__gm__ void* list) { Init(list); }

  void Init(__gm__ void* list) { words_.SetGlobalBuffer(static_cast<uint64_t*>(list)); }

  uint32_t GetSize() const { return static_cast<uint32_t>(words_.GetValue(1) >> 32); }

  template <class T>
  __gm__ T* GetDataPtr(uint32_t index) const {
    if (index >= GetSize())
      ::foothill::abi::FailAssertion("index < GetSize()", "member %u of a list of %u", index, GetSize());
    return reinterpret_cast<T*>(words_.GetValue(words_.GetValue(0) / 8 + index));
  }

  template <class T>
  void GetDesc(TensorDesc<T>& description, uint32_t index) const {
    description.data_ = GetDataPtr<T>(index);
    description.index_ = index;
    uint64_t word = 1;
    for (uint32_t member = 0; member < index; ++member) word += 1 + RankAt(word);
    description.rank_ = RankAt(word);
    if (description.extents_ == nullptr)
      ::foothill::abi::FailAssertion("extents != nullptr", "GetDesc needs SetShapeAddr first");
    for (uint64_t axis = 0; axis < description.rank_; ++axis)
      description.extents_[axis] = words_.GetValue(++word);
  }

 private:
  uint32_t RankAt(uint64_t word) const { return static_cast<uint32_t>(words_.GetValue(word)); }

  GlobalTensor<uint64_t> words_;
};

}  // namespace AscendC
