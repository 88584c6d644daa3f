#pragma once

#include <array>
#include <cstddef>

#include "base/types/dtype.h"

namespace foothill {

// One value with its dtype.
class Scalar {
 public:
  Scalar() = default;
  // Copies a value of `dtype`, which may be any number: only BitsOf(dtype) are read.
  Scalar(const void* value, DType dtype);

  template <class T>
  static Scalar Of(T value) {
    Scalar scalar;
    StoreUnaligned(value, scalar.bytes_.data());
    scalar.dtype_ = kDTypeOf<T>;
    return scalar;
  }

  DType dtype() const { return dtype_; }
  const std::byte* data() const { return bytes_.data(); }

  // By the rules of Convert. Both dtypes must be among kAllTypes.
  Scalar To(DType dtype) const;

  template <class T>
  T As() const {
    return LoadUnaligned<T>(To(kDTypeOf<T>).data());
  }

 private:
  std::array<std::byte, kMaxElementSize> bytes_{};
  DType dtype_ = DType::kFloat32;
};

}  // namespace foothill
