// What the calls of the high-level library share. Their further template arguments, such as isReuseSource and
// isBasicBlock, trade sources or generality for speed on a device, and change nothing here.
#pragma once

#include "../library_tiling.h"
#include "../vector.h"
#include "abi.h"

namespace foothill::abi {

template <class T>
Table TableOf(const AscendC::LocalTensor<T>& tensor, uint32_t rows, uint32_t cols, uint32_t pitch) {
  return {tensor.place(), TypeOf<T>(), rows, cols, pitch, nullptr};
}

template <class T>
Table RowOf(const AscendC::LocalTensor<T>& tensor, uint32_t count) {
  return TableOf(tensor, 1, count, count);
}

template <class T>
Table ColumnOf(const AscendC::LocalTensor<T>& tensor, uint32_t count) {
  return TableOf(tensor, count, 1, 1);
}

template <class T>
Table ValueTable(const T& value) {
  return {{}, TypeOf<T>(), 1, 1, 1, &value};
}

template <class T>
constexpr uint32_t PaddedToBlocks(uint32_t count) {
  constexpr uint32_t kPerBlock = 32 / sizeof(T);
  return (count + kPerBlock - 1) / kPerBlock * kPerBlock;
}

}  // namespace foothill::abi

#define FOOTHILL_UNWRAP(...) __VA_ARGS__

// Defines a function twice: with a scratch tensor between its two lists of parameters, and without one. The
// lists and the template head are in brackets, and the second list starts with a comma unless it is empty.
// The call sees `scratch`, and foothill::abi as `abi`.
#define FOOTHILL_WITH_SCRATCH(head, Name, before, after, ...)                                         \
  FOOTHILL_UNWRAP head void Name(FOOTHILL_UNWRAP before,                                              \
                                 const LocalTensor<uint8_t>& sharedTmpBuffer FOOTHILL_UNWRAP after) { \
    namespace abi = ::foothill::abi;                                                                  \
    const abi::Scratch scratch = {sharedTmpBuffer.place(), true};                                     \
    __VA_ARGS__;                                                                                      \
  }                                                                                                   \
  FOOTHILL_UNWRAP head void Name(FOOTHILL_UNWRAP before FOOTHILL_UNWRAP after) {                      \
    namespace abi = ::foothill::abi;                                                                  \
    const abi::Scratch scratch = {};                                                                  \
    __VA_ARGS__;                                                                                      \
  }
