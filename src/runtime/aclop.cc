#include "runtime/aclop.h"

#include <string_view>

#include "base/types/dtype.h"
#include "base/types/format.h"
#include "runtime/copy.h"

namespace foothill {
namespace {

struct AclopTensor {
  const aclTensorDesc& descriptor;
  const aclDataBuffer& buffer;
};

AclopTensor OnlyTensor(AclopTensors tensors, const char* noun) {
  if (tensors.count != 1)
    Fail(ACL_ERROR_INVALID_PARAM, "Identity has one {}, but {} are given", noun, tensors.count);
  const std::string name = Format("the {}'s descriptor or buffer", noun);
  return {AclopHandles::Alive(*NotNull(tensors.descriptors, name.c_str()), name.c_str()),
          AclopHandles::Alive(*NotNull(tensors.buffers, name.c_str()), name.c_str())};
}

// These labels all mean dense elements in the order of the axes.
aclFormat OrderOf(aclFormat format) {
  const bool is_plain = format == ACL_FORMAT_NCL || format == ACL_FORMAT_NCHW || format == ACL_FORMAT_NCDHW;
  return is_plain ? ACL_FORMAT_ND : format;
}

size_t ByteCountOf(const AclopTensor& tensor, const char* noun) {
  uint64_t bits = BitsOf(static_cast<DType>(tensor.descriptor.dtype));
  bool is_bad = bits == 0;
  for (const int64_t extent : tensor.descriptor.dims)
    is_bad = is_bad || extent < 0 || __builtin_mul_overflow(bits, extent, &bits);
  const size_t bytes = bits / 8 + (bits % 8 != 0 ? 1 : 0);
  if (is_bad || bytes > tensor.buffer.size) {
    Fail(ACL_ERROR_INVALID_PARAM, "Identity's {}, {} [{}], does not fit in its buffer of {} bytes", noun,
         static_cast<DType>(tensor.descriptor.dtype), Join(tensor.descriptor.dims), tensor.buffer.size);
  }
  return bytes;
}

void LaunchIdentity(const AclopTensor& input, const AclopTensor& output, Stream& stream) {
  const aclTensorDesc& from = input.descriptor;
  const aclTensorDesc& to = output.descriptor;
  if (OrderOf(from.format) != OrderOf(to.format)) {
    Fail(ACL_ERROR_FORMAT_NOT_MATCH,
         "the aclop Identity cannot convert format {} to {}, because Foothill does not model a device's "
         "private formats; in PyTorch, leave torch.npu.config.allow_internal_format off",
         NameOf(from.format), NameOf(to.format));
  }
  const size_t size = ByteCountOf(input, "input");
  if (from.dtype != to.dtype || size != ByteCountOf(output, "output")) {
    Fail(ACL_ERROR_INVALID_PARAM, "Identity's input is {} [{}], but its output is {} [{}]",
         static_cast<DType>(from.dtype), Join(from.dims), static_cast<DType>(to.dtype), Join(to.dims));
  }
  CopyBytesAsync(output.buffer.data, input.buffer.data, size, stream);
}

}  // namespace

AclopHandles& AclopHandles::Get() { return Immortal<AclopHandles>(); }

void LaunchAclop(const char* name, AclopTensors inputs, AclopTensors outputs, Stream& stream) {
  if (std::string_view(NotNull(name, "opType")) != "Identity") {
    Fail(ACL_ERROR_OP_NOT_FOUND,
         "Foothill has no aclop operator {}. It runs aclnn operators, which `foothill ops` lists; torch_npu "
         "turns to aclop when one of those is missing, or when JIT compilation is on",
         name);
  }
  LaunchIdentity(OnlyTensor(inputs, "input"), OnlyTensor(outputs, "output"), stream);
}

}  // namespace foothill
