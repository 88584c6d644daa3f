// libnnopbase: the l0op functions that every hand-written op_api uses.
#include <algorithm>

#include "aclnn_kernels/cast.h"
#include "aclnn_kernels/contiguous.h"
#include "aclnn_kernels/reshape.h"
#include "base/settings.h"
#include "opbase/api/authoring.h"

using namespace foothill;

namespace {

template <class Body>
const aclTensor* Level0(const char* function, aclOpExecutor* executor, const Body& body) {
  const aclTensor* result = nullptr;
  Recorded(function, executor, [&](Recording& recording) { result = body(recording); });
  return result;
}

}  // namespace

const aclTensor* l0op::Contiguous(const aclTensor* x, aclOpExecutor* executor) {
  return Level0("l0op::Contiguous", executor,
                [&](Recording& recording) { return &recording.Contiguous(Alive(x, "x")); });
}

const aclTensor* l0op::ViewCopy(const aclTensor* from, const aclTensor* to, aclOpExecutor* executor) {
  return Level0("l0op::ViewCopy", executor, [&](Recording& recording) {
    const TensorDescriptor& source = Alive(from, "the source");
    const TensorDescriptor& target = Alive(to, "the target");
    if (source.dtype != target.dtype)
      Refuse("the source has dtype {} and the target {}; use l0op::Cast first", source.dtype, target.dtype);
    // A kernel that wrote through the view that Contiguous gave has done the work already.
    const bool is_same = source.Details().storage == target.Details().storage &&
                         source.offset == target.offset && source.layout == target.layout &&
                         source.defect == TensorDescriptor::Defect::kNone;
    if (!is_same) recording.AddCopy(target, source);
    return to;
  });
}

const aclTensor* l0op::Cast(const aclTensor* x, op::DataType dtype, aclOpExecutor* executor) {
  return Level0("l0op::Cast", executor, [&](Recording& recording) -> const aclTensor* {
    const TensorDescriptor& source = Alive(x, "x");
    const auto target = static_cast<DType>(dtype);
    if (source.dtype == target) return x;
    const DTypeSet supported = GetSettings().chip->Supported(kAllTypes);
    if (!supported.Has(source.dtype) || !supported.Has(target)) {
      Refuse("{} cannot be converted to {}; both must be among {}", source.dtype, target, supported);
    }
    const TensorDescriptor& result = recording.NewIntermediate(source.dims, target, source.format);
    recording.AddCopy(result, source);
    return &result;
  });
}

const aclTensor* l0op::Reshape(const aclTensor* x, const op::Shape& shape, aclOpExecutor* executor) {
  return Level0("l0op::Reshape", executor, [&](Recording& recording) {
    const TensorDescriptor& dense = recording.Contiguous(Alive(x, "x"));
    const int64_t count = dense.layout.shape.ElementCount();
    op::Shape full = shape;
    if (const size_t open = std::ranges::find(ExtentsOf(shape), -1) - ExtentsOf(shape).begin();
        open < shape.GetDimNum()) {
      full[open] = 1;
      full[open] = full.GetShapeSize() > 0 ? count / full.GetShapeSize() : -1;
    }
    if (full.GetShapeSize() != count)
      Refuse("shape {} cannot become [{}]", dense.layout.shape, Join(ExtentsOf(shape)));
    return &recording.NewView(dense, ExtentsOf(full), nullptr, dense.offset);
  });
}
