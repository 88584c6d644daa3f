// The memory of a NumPy array, a PyTorch tensor, or anything else with DLPack or the buffer protocol.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <optional>

#include "acl/acl_base.h"
#include "base/types/view.h"
#include "base/util/small_vector.h"
#include "runtime/memory/address_space.h"

namespace foothill::python {

namespace nb = nanobind;

struct Array {
  // Nothing if `object` is no array. Throws for one that cannot be used, such as one on a GPU.
  static std::optional<Array> Of(nb::handle object, const char* name);

  bool IsDense() const;
  // From its lowest byte to its highest.
  BorrowedMemory Borrowed(const char* name) const;

  void* data = nullptr;  // of the first element
  DType dtype{};
  SmallVector<int64_t, kMaxRank> shape;
  SmallVector<int64_t, kMaxRank> strides;  // in elements
  bool is_read_only = false;
  bool is_on_npu = false;  // it is a tensor of torch_npu
  // Either may keep the memory alive.
  nb::object owner;
  nb::ndarray<nb::ro> imported;
};

// torch_npu's current stream on the tensor's device, once all that is in its task queue has been launched.
aclrtStream NpuStreamOf(nb::handle tensor);

// `kind` is NumPy's letter, such as 'f'.
std::optional<DType> PlainDType(char kind, int size);

// From a number of aclDataType, a dtype or type of NumPy or PyTorch, or a name such as "float16".
std::optional<DType> DTypeOf(nb::handle object);

}  // namespace foothill::python
