// Printing, dumps of tensors, and assertions.
#pragma once

#include <assert.h>
#include <stdio.h>

#include "cores.h"

namespace foothill::abi {

// What stands for our own number types among variadic arguments.
template <class T>
using PrintedAs = std::conditional_t<
    kIsOneOf<T, half, bfloat16_t>, double,
    std::conditional_t<kIsOneOf<const T, decltype(block_idx), decltype(block_num)>, int64_t,
                       std::conditional_t<std::is_same_v<T, CoreType>, int32_t, T>>>;

template <class T>
PrintedAs<T> Printable(T value) {
  return value;
}

// The format is optional.
template <class... Values>
[[noreturn]] void Assert(const char* condition, const char* format = "", Values... values) {
  FailAssertion(condition, format, Printable(values)...);
}

// `foothill cc` finds the conditions of ASSERT by this name.
constexpr bool AssertedTrue(bool condition) { return __builtin_expect(condition, true); }

template <template <class> class Tensor, class T>
void Dump([[maybe_unused]] const char* name, [[maybe_unused]] const Tensor<T>& tensor,
          [[maybe_unused]] uint32_t label, [[maybe_unused]] uint32_t count,
          [[maybe_unused]] const AscendC::ShapeInfo& shape) {
#if !defined(ASCENDC_DUMP) || ASCENDC_DUMP
  static_assert(kBitsOf<T> != 4, "a dump does not take int4b_t");
  DumpElements(name, tensor.place(), TypeOf<T>(), label, count, shape.shape, shape.shapeDim);
#endif
}

}  // namespace foothill::abi

// The C library's printf serves kernels too; this overload adds half and bfloat16_t for %f, and block_idx for
// %ld.
template <class... Values,
          class = std::enable_if_t<!(std::is_same_v<::foothill::abi::PrintedAs<Values>, Values> && ...)>>
int printf(const char* format, Values... values) {
  return printf(format, ::foothill::abi::Printable(values)...);
}

template <class... Values>
bool FoothillAssertionFails(const char* file, int line, const char* condition, const char* format = "",
                            Values... values) {
  ::foothill::abi::FailAssertionAt(file, line, condition, format, ::foothill::abi::Printable(values)...);
  return false;
}

// What assert expands to: a name, so that AscendC::assert works too.
constexpr void FoothillAssert(bool /*holds*/) {}

// The C library's assert, with an optional message.
#undef assert
#ifdef NDEBUG
#define assert(...) FoothillAssert(true)
#else
#define assert(condition, ...)                   \
  FoothillAssert(static_cast<bool>(condition) || \
                 ::FoothillAssertionFails(__FILE__, __LINE__, #condition, ##__VA_ARGS__))
#endif

// Always on. A failure is a fault of the kernel.
#ifndef ASSERT
#define ASSERT(condition, ...) \
  (::foothill::abi::AssertedTrue(!!(condition)) ? void() : ::foothill::abi::Assert(#condition, ##__VA_ARGS__))
#endif
#define ascendc_assert ASSERT
#define PRINTF printf

// The second argument is a block that runs before the fault, and usually has a KERNEL_LOG.
#ifndef ASCENDC_ASSERT
#define ASCENDC_ASSERT(condition, ...)                   \
  do {                                                   \
    if (!::foothill::abi::AssertedTrue(!!(condition))) { \
      __VA_ARGS__;                                       \
      ::foothill::abi::Assert(#condition);               \
    }                                                    \
  } while (false)
#endif
#ifndef KERNEL_LOG
#define KERNEL_LOG(level, format, ...) ::printf("[" #level "] " format "\n", ##__VA_ARGS__)
#endif

namespace AscendC {

using ::FoothillAssert;
using ::printf;

inline void Trap() { ::foothill::abi::Trap(); }

// Prints `count` elements, after a line with `desc`. It orders nothing, so it hides no race from the checker.
template <template <class> class Tensor, class T>
void DumpTensor(const Tensor<T>& tensor, uint32_t desc, uint32_t count, const ShapeInfo& shape = {}) {
  ::foothill::abi::Dump("DumpTensor", tensor, desc, count, shape);
}

template <template <class> class Tensor, class T>
void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t desc, uint32_t offset, uint32_t count) {
  ::foothill::abi::Dump("DumpAccChkPoint", tensor[offset], desc, count, {});
}

}  // namespace AscendC
