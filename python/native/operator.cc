#include "operator.h"

#include <algorithm>
#include <memory>

#include "acl/acl.h"
#include "array.h"
#include "calling.h"
#include "foreign_call.h"
#include "opbase/authoring/generated_entry.h"
#include "opbase/recording.h"
#include "opbase/registry.h"
#include "opbase/result_shape.h"

namespace foothill::python {
namespace {

using Kind = Operator::Kind;

// The arguments of one first call, and what they need to stay valid.
class Converted {
 public:
  explicit Converted(bool labels_images = false) : labels_images_(labels_images) {}
  ~Converted() {
    for (const auto& [descriptor, destroy] : descriptors_) destroy(descriptor);
    for (const nb::handle owner : owners_) owner.dec_ref();
  }
  Converted(const Converted&) = delete;
  Converted& operator=(const Converted&) = delete;

  void Add(Kind kind, nb::handle object, const char* name) {
    if (kind <= Kind::kString)
      return call.AddPointer(object.is_none() ? nullptr : PointerTo(kind, object, name));
    if (kind == Kind::kFloat) return call.AddFloat(static_cast<float>(FloatOf(object, name)));
    if (kind == Kind::kDouble) return call.AddDouble(FloatOf(object, name));
    if (kind == Kind::kBool) return call.AddInteger(Truth(object, name) ? 1 : 0);
    if (kind == Kind::kDataType) {
      const std::optional<DType> dtype = DTypeOf(object);
      if (!dtype) ThrowTypeError("{} must be a dtype that CANN has, not {}", name, nb::repr(object).c_str());
      return call.AddInteger(static_cast<int64_t>(*dtype));
    }
    const int width = (static_cast<int>(kind) - static_cast<int>(Kind::kInt8)) % 4;
    call.AddInteger(IntegerOf(object, name, size_t{1} << width, kind < Kind::kUInt8));
  }

  // The same as bytes in memory, for the kinds that generated calls have.
  uint64_t BitsOf(Kind kind, nb::handle object, const char* name) {
    if (kind <= Kind::kString)
      return object.is_none() ? 0 : reinterpret_cast<uintptr_t>(PointerTo(kind, object, name));
    if (kind == Kind::kDouble) return std::bit_cast<uint64_t>(FloatOf(object, name));
    if (kind == Kind::kBool) return Truth(object, name) ? 1 : 0;
    return IntegerOf(object, name, sizeof(int64_t), /*is_signed=*/true);
  }

  // After the wait: None, one output, or a tuple of several.
  nb::object ResizedOutputs() const {
    const auto is_resized = [](const TensorArgument& each) {
      return each.descriptor->result_shape != nullptr;
    };
    if (std::ranges::none_of(tensors_, is_resized)) return nb::none();
    nb::list parts;
    for (const TensorArgument& each : tensors_) {
      if (is_resized(each)) parts.append(FilledPart(each));
    }
    return parts.size() == 1 ? nb::object(parts[0]) : nb::tuple(parts);
  }

  ForeignCall call;
  SmallVector<BorrowedMemory, 8> arrays;
  aclrtStream npu_stream = nullptr;

 private:
  struct Descriptor {
    const void* handle;
    void (*destroy)(const void*);
  };

  struct TensorArgument {
    const TensorDescriptor* descriptor;
    nb::handle object;
  };

  // A dense output has its result at its start, and any other in the first positions of each axis.
  static nb::object FilledPart(const TensorArgument& output) {
    const Layout& room = output.descriptor->result_shape->room();
    const Shape& shape = output.descriptor->layout.shape;
    nb::list extents;
    nb::list slices;
    for (const int64_t extent : shape.extents()) {
      extents.append(extent);
      slices.append(nb::slice(extent));
    }
    if (room != Layout::Dense(room.shape)) return output.object[nb::tuple(slices)];
    return output.object.attr("reshape")(-1)[nb::slice(shape.ElementCount())].attr("reshape")(
        nb::tuple(extents));
  }

  // A list's members are destroyed one by one, like the rest.
  template <class Handle>
  const Handle* Own(const Handle* handle) {
    descriptors_.push_back({handle, [](const void* each) { PoolOf<Handle>().Destroy(each); }});
    return handle;
  }

  static bool Truth(nb::handle object, const char* name) { return IntegerOf(object, name, 8, true) != 0; }

  const TensorDescriptor* TensorOf(nb::handle object, const char* name) {
    std::optional<Array> array = Array::Of(object, name);
    if (!array) ThrowWrongType(name, "an array or a tensor", object);
    arrays.push_back(array->Borrowed(name));
    if (array->is_on_npu && npu_stream == nullptr) npu_stream = NpuStreamOf(object);
    if (array->imported.is_valid()) imported_.push_back(std::move(array->imported));
    if (array->owner.is_valid()) owners_.push_back(array->owner.release());
    const size_t rank = labels_images_ ? array->shape.size() : 0;
    const aclFormat format = rank == 3   ? ACL_FORMAT_NCL
                             : rank == 4 ? ACL_FORMAT_NCHW
                             : rank == 5 ? ACL_FORMAT_NCDHW
                                         : ACL_FORMAT_ND;
    const TensorDescriptor* descriptor =
        CreateTensor(array->shape.data(), array->shape.size(), array->strides.data(), 0, array->dtype, format,
                     nullptr, 0, array->data);
    Own<aclTensor>(descriptor);
    return descriptor;
  }

  const aclScalar* ScalarOf(nb::handle object, const char* name) {
    const Scalar value = NumberOf(object, name);
    return Own<aclScalar>(PoolOf<aclScalar>().Create(value.data(), value.dtype()));
  }

  // One number counts as a list of one.
  template <class T, class Convert>
  static SmallVector<T, 8> Each(nb::handle object, const char* name, const Convert& convert) {
    SmallVector<T, 8> values;
    if (PyLong_Check(object.ptr()) && std::is_arithmetic_v<T>) {
      values.push_back(convert(object));
      return values;
    }
    const bool is_list = PyList_Check(object.ptr()) || PyTuple_Check(object.ptr());
    if (!is_list && (!std::is_arithmetic_v<T> || PySequence_Check(object.ptr()) == 0))
      ThrowWrongType(name, "a list or a tuple", object);
    for (const nb::handle member : object) values.push_back(convert(member));
    return values;
  }

  template <class Handle, class T, class Convert>
  const Handle* ArrayOf(nb::handle object, const char* name, const Convert& convert) {
    const auto values = Each<T>(object, name, convert);
    if constexpr (std::is_pointer_v<T>) {
      return Own(CreateList<Handle>(values.data(), values.size()));
    } else {
      return Own(CreateArray<Handle>(values.data(), values.size()));
    }
  }

  const void* PointerTo(Kind kind, nb::handle object, const char* name) {
    switch (kind) {
      case Kind::kTensor:
        return tensors_.push_back({TensorOf(object, name), object}).descriptor;
      case Kind::kScalar:
        return ScalarOf(object, name);
      case Kind::kTensorList:
        return ArrayOf<aclTensorList, const aclTensor*>(
            object, name, [&](nb::handle each) { return TensorOf(each, name); });
      case Kind::kScalarList:
        return ArrayOf<aclScalarList, const aclScalar*>(
            object, name, [&](nb::handle each) { return ScalarOf(each, name); });
      case Kind::kIntArray:
        return ArrayOf<aclIntArray, int64_t>(object, name, [&](nb::handle each) {
          return static_cast<int64_t>(IntegerOf(each, name, 8, true));
        });
      case Kind::kFloatArray:
        return ArrayOf<aclFloatArray, float>(
            object, name, [&](nb::handle each) { return static_cast<float>(FloatOf(each, name)); });
      case Kind::kBoolArray:
        return ArrayOf<aclBoolArray, bool>(object, name, [&](nb::handle each) { return Truth(each, name); });
      default:
        if (!nb::isinstance<nb::str>(object)) ThrowWrongType(name, "a str", object);
        return nb::cast<const char*>(object);
    }
  }

  bool labels_images_;
  SmallVector<Descriptor, 8> descriptors_;
  SmallVector<TensorArgument, 8> tensors_;  // but for the members of lists
  SmallVector<nb::handle, 8> owners_;       // each holds a reference
  std::vector<nb::ndarray<nb::ro>> imported_;
};

// A signature does not tell what an operator writes, but its plan does.
void RefuseWritesToReadOnly(const Plan& plan, std::span<const BorrowedMemory> arrays) {
  if (std::ranges::none_of(arrays, &BorrowedMemory::is_read_only)) return;
  const AccessRules rules = {.borrowed = arrays};
  for (const Operand& operand : plan.operands) {
    const Argument& argument = plan.arguments[operand.argument];
    const bool is_written =
        operand.access == Access::kWrite || (operand.access == Access::kRaw && argument.is_output);
    if (!is_written || argument.storage == nullptr || operand.layout.shape.IsEmpty()) continue;
    const View view = {static_cast<std::byte*>(argument.storage) + operand.offset * SizeOf(operand.dtype),
                       operand.dtype, operand.layout};
    if (rules.FindReadOnly(view.Bytes()) != nullptr)
      ThrowValueError("{} is read-only, but {} writes to it", argument.name, plan.name);
  }
}

}  // namespace

Operator::Operator(std::string name, uintptr_t first_call, uintptr_t second_call,
                   const std::vector<std::string>& names, const std::vector<int>& kinds)
    : name_(std::move(name)), first_call_(first_call), second_call_(second_call) {
  if (kinds.size() + 2 > ForeignCall::kMaxArguments)
    ThrowTypeError("{} has more than {} parameters", name_, ForeignCall::kMaxArguments - 2);
  for (const std::string& each : names) names_.push_back(Interned(each));
  for (const int kind : kinds) kinds_.push_back(static_cast<Kind>(kind));
  labels_images_ = std::ranges::any_of(RegisteredOperators(), [&](const OperatorInfo* info) {
    return info->traits.formats == Formats::kChannelsFirst && info->name == "aclnn" + name_;
  });
}

nb::object Operator::Call(const nb::args& positional, const nb::kwargs& keywords) const {
  const Arguments arguments = Bind(name_, names_, positional, keywords);
  Converted converted(labels_images_);
  SleepIfEnded([&] {
    for (size_t index = 0; index < kinds_.size(); ++index)
      converted.Add(kinds_[index], arguments[index], names_[index]);
  });
  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
  converted.call.AddPointer(&workspace_size);
  converted.call.AddPointer(static_cast<const void*>(&executor));
  std::unique_ptr<void, decltype(&aclrtFree)> freed_after_the_wait(nullptr, aclrtFree);
  LaunchAndWait(converted.arrays, converted.npu_stream, [&](aclrtStream stream) {
    ClearErrorText();
    if (const aclError status = converted.call.Invoke(reinterpret_cast<void*>(first_call_));
        status != ACL_SUCCESS)
      return status;
    UnreleasedExecutor unlaunched(&ExecutorOf(executor));
    RefuseWritesToReadOnly(unlaunched->FinishedPlan(), converted.arrays);
    void* workspace = nullptr;
    if (workspace_size > 0) Check(aclrtMalloc(&workspace, workspace_size, ACL_MEM_MALLOC_HUGE_FIRST));
    freed_after_the_wait.reset(workspace);
    using SecondCall = aclnnStatus(void*, uint64_t, aclOpExecutor*, aclrtStream);
    return reinterpret_cast<SecondCall*>(second_call_)(workspace, workspace_size, unlaunched.release(),
                                                       stream);
  });
  nb::object result = nb::none();
  SleepIfEnded([&] { result = converted.ResizedOutputs(); });
  return result;
}

nb::list Operator::Infer(const AuthoredOperator& authored, uint32_t version, const nb::list& arguments,
                         const std::vector<int>& wanted) const {
  Converted converted;
  std::vector<uint64_t> values(kinds_.size());
  std::vector<const void*> addresses(kinds_.size());
  SleepIfEnded([&] {
    for (size_t index = 0; index < kinds_.size(); ++index) {
      values[index] = converted.BitsOf(kinds_[index], arguments[index], names_[index]);
      addresses[index] = &values[index];
    }
  });
  std::vector<gert::Tensor> outputs;
  ClearErrorText();
  Check(ApiCall(Interned("aclnn" + name_),
                [&] { outputs = InferEntryOutputs(authored, version, addresses.data(), wanted); }));
  nb::list described;
  for (const gert::Tensor& output : outputs) {
    nb::list shape;
    for (const int64_t extent : ExtentsOf(output.GetOriginShape())) shape.append(extent);
    described.append(
        nb::make_tuple(nb::tuple(shape), ToText(static_cast<DType>(output.GetDataType())).c_str()));
  }
  return described;
}

}  // namespace foothill::python
