#include "runtime/aclop.h"

#include "base/types/dtype.h"
#include "base/types/format.h"
#include "runtime/memory/copy.h"

namespace foothill {
namespace {

template <class Handle>
const Handle& MemberOf(const Handle* const* handles, const char* noun, int index) {
  const std::string name = Format("the descriptor or buffer of {} {}", noun, index);
  return AclopHandles::Alive(NotNull(handles, name.c_str())[index], name.c_str());
}

// These labels all mean dense elements in the order of the axes.
aclFormat OrderOf(aclFormat format) {
  const bool is_plain = format == ACL_FORMAT_NCL || format == ACL_FORMAT_NCHW || format == ACL_FORMAT_NCDHW;
  return is_plain ? ACL_FORMAT_ND : format;
}

}  // namespace

AclopHandles& AclopHandles::Get() { return Immortal<AclopHandles>(); }

bool AclopTensors::Has(int index) const {
  return index < count && MemberOf(descriptors, noun, index).dtype != ACL_DT_UNDEFINED;
}

AclopTensor AclopTensors::operator[](int index) const {
  if (index >= count)
    Fail(ACL_ERROR_INVALID_PARAM, "{} {} is missing, since there are {}", noun, index, count);
  const aclTensorDesc& descriptor = MemberOf(descriptors, noun, index);
  const aclDataBuffer& buffer = MemberOf(buffers, noun, index);
  uint64_t bits = BitsOf(static_cast<DType>(descriptor.dtype));
  bool is_bad = bits == 0;
  for (const int64_t extent : descriptor.dims)
    is_bad = is_bad || extent < 0 || __builtin_mul_overflow(bits, extent, &bits);
  const size_t bytes = bits / 8 + (bits % 8 != 0 ? 1 : 0);
  if (is_bad || bytes > buffer.size) {
    Fail(ACL_ERROR_INVALID_PARAM, "{} {}, {} [{}], does not fit in its buffer of {} bytes", noun, index,
         static_cast<DType>(descriptor.dtype), Join(descriptor.dims), buffer.size);
  }
  return {descriptor, buffer.data, bytes};
}

void LaunchIdentity(const AclopCall& call, Stream& stream) {
  for (const AclopTensors& tensors : {call.inputs, call.outputs}) {
    if (tensors.count != 1)
      Fail(ACL_ERROR_INVALID_PARAM, "Identity has one {}, but {} are given", tensors.noun, tensors.count);
  }
  const aclTensorDesc& from = MemberOf(call.inputs.descriptors, "input", 0);
  const aclTensorDesc& to = MemberOf(call.outputs.descriptors, "output", 0);
  if (OrderOf(from.format) != OrderOf(to.format)) {
    Fail(ACL_ERROR_FORMAT_NOT_MATCH,
         "the aclop Identity cannot convert format {} to {}, because Foothill does not model a device's "
         "private formats; in PyTorch, leave torch.npu.config.allow_internal_format off",
         NameOf(from.format), NameOf(to.format));
  }
  const AclopTensor input = call.inputs[0];
  const AclopTensor output = call.outputs[0];
  if (from.dtype != to.dtype || input.size != output.size) {
    Fail(ACL_ERROR_INVALID_PARAM, "Identity's input is {} [{}], but its output is {} [{}]",
         static_cast<DType>(from.dtype), Join(from.dims), static_cast<DType>(to.dtype), Join(to.dims));
  }
  CopyBytesAsync(output.data, input.data, input.size, stream);
}

}  // namespace foothill
