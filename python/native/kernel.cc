#include "kernel.h"

#include <vector>

#include "array.h"
#include "calling.h"
#include "foothill/ascendc/description.h"
#include "opbase/recording.h"

namespace foothill::python {
namespace {

using ValueKind = abi::ValueType::Kind;

// Nothing for a struct.
std::optional<DType> DTypeFor(abi::ValueType type) {
  if (type.kind == ValueKind::kBFloat) return DType::kBFloat16;
  return type.kind == ValueKind::kOther
             ? std::nullopt
             : PlainDType("?biuf"[static_cast<int>(type.kind)], static_cast<int>(type.size));
}

template <class T>
std::string BytesOf(const T& value, size_t size = sizeof(T)) {
  return {reinterpret_cast<const char*>(&value), size};
}

// The bytes of a ctypes structure, a NumPy record or the like, as an array.
nb::object AsBytes(nb::handle object) {
  // The stable ABI of Python 3.10 has no other way to ask for the buffer protocol.
  const nb::object view = nb::steal(PyMemoryView_FromObject(object.ptr()));
  if (!view.is_valid() && PyErr_ExceptionMatches(PyExc_TypeError) != 0) return PyErr_Clear(), nb::object();
  const nb::object bytes = view.is_valid() ? nb::steal(PyBytes_FromObject(view.ptr())) : view;
  if (!bytes.is_valid()) throw nb::python_error();
  return bytes;
}

// For a plain array, that array. A record is copied, and so is read-only.
Array MemoryOf(nb::handle object, const char* name) {
  const bool is_record =
      nb::hasattr(object, "_fields_") ||
      !nb::getattr(nb::getattr(object, "dtype", nb::none()), "names", nb::none()).is_none();
  const nb::object source = is_record ? AsBytes(object) : nb::borrow(object);
  std::optional<Array> array = source.is_valid() ? Array::Of(source, name) : std::nullopt;
  if (!array) ThrowWrongType(name, "an array, a tensor, bytes or None", object);
  if (!array->IsDense()) ThrowValueError("{} is not contiguous, and a kernel gets its address alone", name);
  return std::move(*array);
}

std::string ValueOf(nb::handle object, const char* name, const abi::KernelParameter& parameter) {
  switch (parameter.type.kind) {
    case ValueKind::kBool:
      return BytesOf(IntegerOf(object, name, 8, true) != 0);
    case ValueKind::kSigned:
    case ValueKind::kUnsigned:
      return BytesOf(IntegerOf(object, name, parameter.size, parameter.type.kind == ValueKind::kSigned),
                     parameter.size);
    case ValueKind::kFloat:
    case ValueKind::kBFloat:
      return BytesOf(*Scalar::Of(FloatOf(object, name)).To(*DTypeFor(parameter.type)).data(), parameter.size);
    default:
      const nb::object bytes = AsBytes(object);
      if (!bytes.is_valid())
        ThrowWrongType(name, "the bytes of a struct, such as a ctypes.Structure", object);
      if (nb::len(bytes) != parameter.size)
        ThrowValueError("{} has {} bytes, but the kernel's struct has {}", name, nb::len(bytes),
                        parameter.size);
      return {PyBytes_AsString(bytes.ptr()), parameter.size};
  }
}

}  // namespace

Kernel::Kernel(const std::string& name, uintptr_t describe)
    : name_(Interned(name)),
      description_(reinterpret_cast<const abi::KernelDescription* (*)()>(describe)()) {}

nb::list Kernel::ParameterNames() const {
  nb::list names;
  for (const char* name : std::span(description_->names, description_->parameter_count)) names.append(name);
  return names;
}

void Kernel::Launch(nb::handle blocks, const nb::args& positional, const nb::kwargs& keywords) const {
  const auto block_count = static_cast<uint32_t>(IntegerOf(blocks, "the number of blocks", 4, false));
  const std::span names(description_->names, description_->parameter_count);
  const Arguments arguments = Bind(name_, names, positional, keywords);
  std::vector<Array> arrays;
  std::vector<BorrowedMemory> borrowed;
  std::vector<std::string> values;
  aclrtStream npu_stream = nullptr;
  for (size_t index = 0; index < names.size(); ++index) {
    const abi::KernelParameter& parameter = description_->parameters[index];
    const nb::handle object = arguments[index];
    if (!parameter.is_pointer) {
      values.push_back(ValueOf(object, names[index], parameter));
    } else if (object.is_none()) {
      values.push_back(BytesOf(nullptr));
    } else {
      SleepIfEnded([&] {
        arrays.push_back(MemoryOf(object, names[index]));
        if (arrays.back().is_on_npu && npu_stream == nullptr) npu_stream = NpuStreamOf(object);
      });
      const Array& array = arrays.back();
      // GM_ADDR points to bytes, and so to anything.
      const std::optional<DType> wanted = DTypeFor(parameter.type);
      if (wanted && wanted != DType::kUInt8 && array.dtype != wanted && array.dtype != DType::kUInt8) {
        ThrowTypeError("{} has dtype {}, but the kernel takes a pointer to {}", names[index], array.dtype,
                       *wanted);
      }
      borrowed.push_back(array.Borrowed(names[index]));
      values.push_back(BytesOf(array.data));
    }
  }
  std::vector<const void*> addresses;
  addresses.reserve(values.size());
  for (const std::string& value : values) addresses.push_back(value.data());
  LaunchAndWait(borrowed, npu_stream, [&](aclrtStream stream) {
    return description_->launch(name_, {block_count, nullptr, stream}, addresses.data());
  });
}

}  // namespace foothill::python
