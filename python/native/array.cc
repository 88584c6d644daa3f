#include "array.h"

#include <nanobind/stl/string.h>

#include <array>
#include <utility>

#include "base/client.h"
#include "calling.h"

namespace foothill::python {
namespace {

// What NumPy's __array_struct__ holds. Unlike its other protocols, this one serves the dtypes of ml_dtypes
// too.
struct NumPyInterface {
  static constexpr int kNativeOrder = 0x200;
  static constexpr int kWritable = 0x400;

  int two;
  int rank;
  char kind;
  int item_size;
  int flags;
  intptr_t* shape;
  intptr_t* strides;
  void* data;
};

// DLPack's tensor, and version 1 of its table of C functions, which is a hundred times as quick as
// __dlpack__.
struct DLTensor {
  void* data;
  int32_t device_type;
  int32_t device_id;
  int32_t rank;
  nb::dlpack::dtype dtype;
  int64_t* shape;
  int64_t* strides;
  uint64_t byte_offset;
};

struct DLPackExchange {
  uint32_t major_version;
  uint32_t minor_version;
  void* unused[4];
  int (*describe)(void* object, DLTensor* tensor);
};

// What the arrays of one type offer.
struct Protocols {
  bool has_numpy_interface = false;
  bool has_storage = false;  // as PyTorch's tensors have
  // Null if there is no table that we know. A table cannot say that an array is read-only, so it serves only
  // for PyTorch's tensors, which never are.
  const DLPackExchange* exchange = nullptr;
};

Protocols FindProtocols(nb::handle type) {
  Protocols found = {nb::hasattr(type, "__array_struct__"), nb::hasattr(type, "untyped_storage")};
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (found.has_storage && PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api") != 0) {
    const auto* exchange =
        static_cast<const DLPackExchange*>(PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"));
    if (exchange->major_version == 1 && exchange->describe != nullptr) found.exchange = exchange;
  }
  return found;
}

// A missing attribute costs an exception, so the answers for the last few types are kept, under the GIL.
Protocols ProtocolsOf(nb::handle object) {
  struct Known {
    nb::handle type;  // holds a reference, so that no other type gets its address
    Protocols protocols;
  };
  static std::array<Known, 8> known;
  static size_t count = 0;
  const nb::handle type = object.type();
  for (const Known& each : known) {
    if (each.type.is(type)) return each.protocols;
  }
  const Known found = {type, FindProtocols(type)};
  type.inc_ref();
  std::exchange(known[count++ % known.size()], found).type.dec_ref();
  return found.protocols;
}

nb::object CallMethod(nb::handle object, PyObject* name) {
  nb::object result = nb::steal(PyObject_CallMethodObjArgs(object.ptr(), name, nullptr));
  if (!result.is_valid()) throw nb::python_error();
  return result;
}

std::optional<DType> DTypeNamed(std::string_view name) {
  for (int number = 0; number <= ACL_FLOAT4_E1M2; ++number) {
    if (BitsOf(static_cast<DType>(number)) > 0 && ToText(static_cast<DType>(number)) == name)
      return static_cast<DType>(number);
  }
  return std::nullopt;
}

DType FromDLPack(nb::dlpack::dtype dtype, const char* name) {
  constexpr uint8_t kBFloat = 4;
  constexpr std::pair<uint8_t, aclDataType> kNarrow[] = {
      {10, ACL_FLOAT8_E4M3FN}, {12, ACL_FLOAT8_E5M2}, {14, ACL_FLOAT8_E8M0}};
  if (dtype.lanes == 1) {
    if (dtype.code == kBFloat && dtype.bits == 16) return DType::kBFloat16;
    for (const auto& [code, number] : kNarrow) {
      if (dtype.code == code) return static_cast<DType>(number);
    }
    const std::optional<DType> plain =
        dtype.code < 7 ? PlainDType("iuf??cb"[dtype.code], dtype.bits / 8) : std::nullopt;
    if (plain) return *plain;
  }
  ThrowTypeError("{} has a dtype that CANN lacks (DLPack code {}, {} bits)", name, dtype.code, dtype.bits);
}

void SetGeometry(Array& array, const char* name, int device_type, int rank, const int64_t* shape,
                 const int64_t* strides) {
  constexpr int kPinned = 3;
  constexpr int kExtension = 12;
  array.is_on_npu = device_type == kExtension && IsUnderTorchNpu();
  if (device_type != nb::device::cpu::value && device_type != kPinned && !array.is_on_npu)
    ThrowValueError("{} is not in the CPU's memory", name);
  for (int axis = 0; axis < rank; ++axis) {
    array.shape.push_back(shape[axis]);
    array.strides.push_back(0);
  }
  uint64_t dense = 1;
  for (int axis = rank; axis-- > 0; dense *= shape[axis])
    array.strides[axis] = strides != nullptr ? strides[axis] : static_cast<int64_t>(dense);
}

void FromNumPy(Array& array, nb::handle object, const char* name, nb::object capsule) {
  const auto* view = static_cast<const NumPyInterface*>(PyCapsule_GetPointer(capsule.ptr(), nullptr));
  if (view == nullptr) throw nb::python_error();
  std::optional<DType> dtype = PlainDType(view->kind, view->item_size);
  if (!dtype) dtype = DTypeOf(object.attr("dtype"));
  if (!dtype || BitsOf(*dtype) != 8 * view->item_size) {
    ThrowTypeError("{} has dtype {}, which CANN lacks", name,
                   nb::str(nb::handle(nb::getattr(object, "dtype"))).c_str());
  }
  if ((view->flags & NumPyInterface::kNativeOrder) == 0)
    ThrowValueError("{} has its bytes in the other order", name);
  SetGeometry(array, name, nb::device::cpu::value, view->rank, view->shape, view->strides);
  for (int axis = 0; axis < view->rank && view->strides != nullptr; ++axis) {
    if (array.shape[axis] > 1 && array.strides[axis] % view->item_size != 0) {
      ThrowValueError("{} has a stride of {} bytes, which is no whole number of elements", name,
                      array.strides[axis]);
    }
    array.strides[axis] /= view->item_size;
  }
  array.data = view->data;
  array.dtype = *dtype;
  array.is_read_only =
      (view->flags & NumPyInterface::kWritable) == 0 || !nb::hasattr(object.type(), "__setitem__");
  array.owner = std::move(capsule);
}

bool FromExchange(Array& array, nb::handle object, const char* name, const DLPackExchange* exchange) {
  if (exchange == nullptr) return false;
  DLTensor tensor{};
  if (exchange->describe(object.ptr(), &tensor) != 0) throw nb::python_error();
  SetGeometry(array, name, tensor.device_type, tensor.rank, tensor.shape, tensor.strides);
  array.data = static_cast<std::byte*>(tensor.data) + tensor.byte_offset;
  array.dtype = FromDLPack(tensor.dtype, name);
  array.owner = nb::borrow(object);
  return true;
}

bool FromAnyProtocol(Array& array, nb::handle object, const char* name) {
  // Older PyTorch exports no tensor that requires a gradient.
  const nb::object plain = nb::hasattr(object, "detach") ? object.attr("detach")() : nb::borrow(object);
  nb::ndarray<> writable;
  array.is_read_only = !nb::try_cast(plain, writable, false);
  if (!nb::try_cast(plain, array.imported, false)) return false;
  const nb::ndarray<nb::ro>& view = array.imported;
  SetGeometry(array, name, view.device_type(), static_cast<int>(view.ndim()), view.shape_ptr(),
              view.stride_ptr());
  array.data = const_cast<void*>(view.data());
  array.dtype = FromDLPack(view.dtype(), name);
  return true;
}

// PyTorch may only note that a tensor is negated or conjugated, and DLPack does not pass that on.
void RefuseLazyValues(const Array& array, nb::handle object, const char* name) {
  static PyObject* const is_neg = PyUnicode_InternFromString("is_neg");
  if (CallMethod(object, is_neg).ptr() == Py_True)
    ThrowValueError("{} is a lazily negated view; pass it through resolve_neg()", name);
  if (kComplexTypes.Has(array.dtype) && object.attr("is_conj")().ptr() == Py_True) {
    ThrowValueError("{} is a lazily conjugated view; pass it through resolve_conj()", name);
  }
}

// A PyTorch tensor keeps its shape when its storage is freed or shrunk, and a fake one never has memory.
// DLPack describes both like any other.
void RefuseMissingStorage(const Array& array, nb::handle object, const char* name) {
  static PyObject* const untyped_storage = PyUnicode_InternFromString("untyped_storage");
  static PyObject* const storage_offset = PyUnicode_InternFromString("storage_offset");
  static PyObject* const nbytes = PyUnicode_InternFromString("nbytes");
  const ByteRange bytes = array.Borrowed(name).bytes;
  if (bytes.begin == bytes.end) return;
  const size_t skipped = nb::cast<size_t>(CallMethod(object, storage_offset)) * (BitsOf(array.dtype) / 8);
  const uintptr_t storage = reinterpret_cast<uintptr_t>(array.data) - skipped;
  if (array.data == nullptr || storage == 0)
    ThrowValueError("{} has no memory: it is a fake tensor, or its storage was freed", name);
  const auto size = nb::cast<size_t>(CallMethod(CallMethod(object, untyped_storage), nbytes));
  if (bytes.end - storage > size)
    ThrowValueError("{} needs {} bytes of storage, but its storage has {}", name, bytes.end - storage, size);
}

}  // namespace

std::optional<Array> Array::Of(nb::handle object, const char* name) {
  static PyObject* const numpy_interface = PyUnicode_InternFromString("__array_struct__");
  std::optional<Array> array(std::in_place);
  const Protocols protocols = ProtocolsOf(object);
  if (protocols.has_numpy_interface) {
    FromNumPy(*array, object, name, nb::getattr(object, numpy_interface));
  } else if (FromExchange(*array, object, name, protocols.exchange) ||
             FromAnyProtocol(*array, object, name)) {
    if (!protocols.has_storage) return array;
    RefuseLazyValues(*array, object, name);
    RefuseMissingStorage(*array, object, name);
  } else {
    array.reset();
  }
  return array;
}

aclrtStream NpuStreamOf(nb::handle tensor) {
  const nb::object stream =
      nb::module_::import_("torch").attr("npu").attr("current_stream")(tensor.attr("device"));
  return reinterpret_cast<aclrtStream>(nb::cast<uintptr_t>(stream.attr("npu_stream")));
}

bool Array::IsDense() const {
  int64_t dense = 1;
  bool is_dense = true;
  for (size_t axis = shape.size(); axis-- > 0; dense *= shape[axis])
    is_dense = is_dense && (shape[axis] == 1 || strides[axis] == dense);
  return is_dense || dense == 0;
}

BorrowedMemory Array::Borrowed(const char* name) const {
  const int64_t size = BitsOf(dtype) / 8;
  ByteRange bytes = ByteRange::Of(data, size);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 0) return {ByteRange::Of(data, 0), is_read_only, name};
    const int64_t reach = (shape[axis] - 1) * strides[axis] * size;
    (reach < 0 ? bytes.begin : bytes.end) += reach;
  }
  return {bytes, is_read_only, name};
}

std::optional<DType> PlainDType(char kind, int size) {
  for (const DType dtype : kElementDTypes) {
    if (SizeOf(dtype) != size || dtype == DType::kBFloat16) continue;
    const bool is_unsigned = dtype == DType::kUInt8 || kWideUnsignedTypes.Has(dtype);
    if (kind == (is_unsigned ? 'u' : "bifc"[static_cast<int>(KindOf(dtype))])) return dtype;
  }
  return std::nullopt;
}

std::optional<DType> DTypeOf(nb::handle object) {
  if (int32_t number = 0;
      PyLong_Check(object.ptr()) && !PyBool_Check(object.ptr()) && nb::try_cast(object, number))
    return static_cast<DType>(number);
  const nb::object spelled = object.is_type() ? object.attr("__name__") : nb::borrow(object);
  const std::string text = nb::str(spelled).c_str();
  return DTypeNamed(text.starts_with("torch.") ? text.substr(text.find('.') + 1) : text);
}

}  // namespace foothill::python
