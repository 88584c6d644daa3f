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
  static constexpr uint32_t kNotGiven = UINT32_MAX;

 public:
  ListTensorDesc() = default;
  // With a count, the table's own is not read.
  ListTensorDesc(__gm__ void* list, uint32_t bytes = kNotGiven, uint32_t count = kNotGiven) {
    Init(list, bytes, count);
  }

  void Init(__gm__ void* list, uint32_t /*bytes*/ = kNotGiven, uint32_t count = kNotGiven) {
    words_.SetGlobalBuffer(static_cast<uint64_t*>(list));
    count_ = count;
  }

  uint32_t GetSize() const { return count_ != kNotGiven ? count_ : CountOfMembers(); }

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

  // A table that the host wrote by hand has the first member's index, 0, in place of the count. Its members
  // then have one rank.
  uint32_t CountOfMembers() const {
    const auto written = static_cast<uint32_t>(words_.GetValue(1) >> 32);
    return written != 0 || RankAt(1) == 0
               ? written
               : static_cast<uint32_t>((words_.GetValue(0) / 8 - 1) / (RankAt(1) + 1));
  }

  GlobalTensor<uint64_t> words_;
  uint32_t count_ = kNotGiven;
};

}  // namespace AscendC
