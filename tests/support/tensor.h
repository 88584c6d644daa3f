// Tensors in guarded device memory, made through the public API.
#pragma once

#include <functional>
#include <memory>
#include <ostream>
#include <vector>

#include "aclnn/aclnn_base.h"
#include "support/reference.h"
#include "support/status.h"

namespace test {

using Dims = std::vector<int64_t>;
using Values = std::vector<Value>;

int64_t Count(const Dims& shape);

// Device memory that touches an unmapped page at one end, so that even a stray read is fatal, and has a band
// of known bytes at the other.
class Storage {
 public:
  Storage(size_t size, bool ends_at_guard);
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

  std::vector<std::byte> Download() const;
  void Upload(const std::vector<std::byte>& bytes) const;
  bool IsBandIntact() const;

 private:
  void* reservation_ = nullptr;
  std::byte* mapping_;
  std::byte* data_;
  std::byte* band_;
  size_t size_;
};

struct Tensor {
  aclDataType dtype;
  Dims shape;
  Dims strides;
  int64_t offset = 0;
  std::shared_ptr<Storage> storage;
  int64_t misalignment = 0;  // bytes between the storage and the address that the descriptor gets
  aclFormat format = ACL_FORMAT_ND;

  // Zeros if `values` is empty.
  static Tensor Dense(aclDataType dtype, const Dims& shape, const Values& values = {});
  // With its axes permuted, padded, strided or reversed, and at an odd offset or address. The storage is not
  // set.
  static Tensor WithRandomLayout(Random& random, aclDataType dtype, const Dims& shape);

  Tensor Viewed(const Dims& new_shape, const Dims& new_strides, int64_t new_offset = 0) const;
  Tensor BroadcastTo(const Dims& target) const;
  // A tensor with a random layout somewhere in this one's storage, if there is room, else in its own.
  Tensor RandomAlias(Random& random, aclDataType alias_dtype, const Dims& alias_shape) const;

  // In row-major order.
  std::vector<int64_t> BytePositions() const;
  Values Read() const;
  void Write(const Values& values) const;
  const Tensor& Fill(const std::function<Value()>& next) const;

  // The caller destroys it.
  aclTensor* NewDescriptor() const;
  // A new descriptor, which lives as long as this tensor.
  operator aclTensor*() const;

  mutable std::vector<std::shared_ptr<aclTensor>> descriptors{};
};

std::ostream& operator<<(std::ostream& stream, const Tensor& tensor);

class Scalar {
 public:
  Scalar(Value value, aclDataType dtype = ACL_FLOAT);
  Scalar(double value) : Scalar(Value(value)) {}
  operator const aclScalar*() const { return descriptor_.get(); }

 private:
  std::shared_ptr<aclScalar> descriptor_;
};

class Ints {
 public:
  explicit Ints(const Dims& values)
      : array_(aclCreateIntArray(values.data(), values.size()), aclDestroyIntArray) {}
  operator const aclIntArray*() const { return array_.get(); }

 private:
  std::shared_ptr<aclIntArray> array_;
};

// Of new descriptors, which it owns.
class List {
 public:
  explicit List(const std::vector<Tensor>& members);
  operator aclTensorList*() const { return list_.get(); }

 private:
  std::shared_ptr<aclTensorList> list_;
};

// By aclGetViewShape.
Dims ShapeOf(const aclTensor* descriptor);

// Made before an operator runs, to show afterwards that it wrote the elements of `out` and nothing else.
class WriteCheck {
 public:
  WriteCheck(const Tensor& out, const std::vector<Tensor>& inputs);
  testing::AssertionResult OnlyOutputChanged() const;

 private:
  Tensor out_;
  std::vector<std::pair<std::shared_ptr<Storage>, std::vector<std::byte>>> before_;
};

// `accepts(index, value)` judges each element.
testing::AssertionResult EachElement(const Tensor& tensor, const std::function<bool(size_t, Value)>& accepts);
testing::AssertionResult Holds(const Tensor& tensor, const Values& expected);

// Usually small, sometimes empty, and sometimes large enough for tiles and threads.
Dims RandomShape(Random& random);
// One that broadcasts to `shape`.
Dims RandomSourceShape(Random& random, const Dims& shape);

// Both calls of an operator, without the sync.
template <class... Parameters, class... Args>
aclError Launch(aclrtStream stream, aclnnStatus (*plan)(Parameters...),
                aclnnStatus (*run)(void*, uint64_t, aclOpExecutor*, aclrtStream), const Args&... args) {
  uint64_t workspace_size = 1;
  aclOpExecutor* executor = nullptr;
  const aclError status = plan(args..., &workspace_size, &executor);
  if (status != ACL_SUCCESS) return status;
  EXPECT_EQ(workspace_size, 0U);
  return run(nullptr, 0, executor, stream);
}

inline aclError AndSync(aclError status) {
  return status != ACL_SUCCESS ? status : aclrtSynchronizeStream(nullptr);
}

}  // namespace test

#define LAUNCH(stream, name, ...) \
  ::test::Launch(stream, aclnn##name##GetWorkspaceSize, aclnn##name, __VA_ARGS__)
#define RUN(name, ...) ::test::AndSync(LAUNCH(nullptr, name, __VA_ARGS__))
#define EXPECT_REFUSED(call, cause) EXPECT_FAILS(call, ACLNN_ERR_PARAM_INVALID, cause)
