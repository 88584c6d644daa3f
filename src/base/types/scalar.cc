#include "base/types/scalar.h"

#include "base/debug/dcheck.h"
#include "base/util/integer.h"

namespace foothill {
namespace {

using Converter = Scalar (*)(const std::byte*);

template <class To, class From>
Scalar ConvertBytes(const std::byte* value) {
  return Scalar::Of(Convert<To>(LoadUnaligned<From>(value)));
}

constexpr auto kConverters = [] {
  PerDType<PerDType<Converter>> table;
  ForEachElementType([&]<class From>(DType from) {
    ForEachElementType([&]<class To>(DType to) { table[from][to] = &ConvertBytes<To, From>; });
  });
  return table;
}();

}  // namespace

Scalar::Scalar(const void* value, DType dtype) : dtype_(dtype) {
  std::memcpy(bytes_.data(), value, CeilDiv(BitsOf(dtype), 8));
}

Scalar Scalar::To(DType dtype) const {
  FOOTHILL_DCHECK(kAllTypes.Has(dtype_) && kAllTypes.Has(dtype));
  return kConverters[dtype_][dtype](data());
}

}  // namespace foothill
