#include "base/types/format.h"

#include <utility>

#include "base/util/text.h"

namespace foothill {

std::string NameOf(aclFormat format) {
  constexpr std::pair<aclFormat, const char*> kNames[] = {
      {ACL_FORMAT_UNDEFINED, "UNDEFINED"},
      {ACL_FORMAT_NCHW, "NCHW"},
      {ACL_FORMAT_NHWC, "NHWC"},
      {ACL_FORMAT_ND, "ND"},
      {ACL_FORMAT_NC1HWC0, "NC1HWC0"},
      {ACL_FORMAT_FRACTAL_Z, "FRACTAL_Z"},
      {ACL_FORMAT_NC1HWC0_C04, "NC1HWC0_C04"},
      {ACL_FORMAT_HWCN, "HWCN"},
      {ACL_FORMAT_NDHWC, "NDHWC"},
      {ACL_FORMAT_FRACTAL_NZ, "FRACTAL_NZ"},
      {ACL_FORMAT_NCDHW, "NCDHW"},
      {ACL_FORMAT_NDC1HWC0, "NDC1HWC0"},
      {ACL_FRACTAL_Z_3D, "FRACTAL_Z_3D"},
      {ACL_FORMAT_NC, "NC"},
      {ACL_FORMAT_NCL, "NCL"},
      {ACL_FORMAT_FRACTAL_NZ_C0_16, "FRACTAL_NZ_C0_16"},
      {ACL_FORMAT_FRACTAL_NZ_C0_32, "FRACTAL_NZ_C0_32"},
  };
  for (const auto& [known, name] : kNames) {
    if (known == format) return name;
  }
  return Format("{} (no aclFormat)", static_cast<int>(format));
}

}  // namespace foothill
