#pragma once

#include <cstdint>

namespace foothill::compute {

// Returns visit.operator()<kSize>() for the size of a dtype. What only moves elements needs no more of
// theirs.
template <class Visit>
auto WithElementSize(int64_t size, const Visit& visit) {
  switch (size) {
    case 1:
      return visit.template operator()<1>();
    case 2:
      return visit.template operator()<2>();
    case 4:
      return visit.template operator()<4>();
    case 8:
      return visit.template operator()<8>();
    default:
      return visit.template operator()<16>();
  }
}

}  // namespace foothill::compute
