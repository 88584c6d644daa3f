// Small programs with one mistake each. With `fixed` set, each is its own correct twin.
//
// The tests read this source: a report must point at the line marked `reported`, and have a note at each line
// marked `noted`.
#pragma once

#include <cstdint>
#include <vector>

#include "acl/acl.h"
#include "aclnn/acl_meta.h"

bool AddCase(const char* name, void (*body)(bool fixed));

// An empty kind is for a program that is not a faulty one with a twin.
#define CASE(name, kind)                                 \
  static void name(bool);                                \
  static const bool name##_added = AddCase(#name, name); \
  static void name([[maybe_unused]] bool fixed)

// One for a line of the manual's "What it misses". The mistake goes unreported, but with `in_sight` much the
// same mistake is reported as `kind`.
#define MISS(name, kind)                                 \
  static void name(bool);                                \
  static const bool name##_added = AddCase(#name, name); \
  static void name(bool in_sight)

// Both calls of a built-in operator, on the caller's line.
#define RUN(name, stream, ...)                                                       \
  do {                                                                               \
    uint64_t size = 0;                                                               \
    aclOpExecutor* executor = nullptr;                                               \
    if (aclnn##name##GetWorkspaceSize(__VA_ARGS__, &size, &executor) == ACL_SUCCESS) \
      aclnn##name(Workspace(), size, executor, stream);                              \
  } while (false)

inline constexpr aclrtMemcpyKind kToHost = ACL_MEMCPY_DEVICE_TO_HOST;
inline constexpr aclrtMemcpyKind kToDevice = ACL_MEMCPY_HOST_TO_DEVICE;
inline constexpr aclrtMemcpyKind kOnDevice = ACL_MEMCPY_DEVICE_TO_DEVICE;

// What these return lasts until the program ends, unless it is freed.
uint8_t* Fresh(size_t bytes);
uint8_t* Zeros(size_t bytes);
uint8_t* Pinned(size_t bytes);
aclrtStream NewStream();
aclrtEvent NewEvent();
// Its callbacks run on this thread, in aclrtProcessReport.
aclrtStream NewStreamWithCallbacks();
// Device memory with these values.
uint8_t* Indices(const std::vector<int64_t>& values);
// Large enough for any built-in operator.
uint8_t* Workspace();
// Ordinary memory, of 1 MiB.
uint8_t* Host();

// The caller destroys it.
aclTensor* NewTensor(void* data, int64_t count, aclDataType dtype = ACL_FLOAT, int64_t stride = 1);
// These are destroyed after main has returned.
aclTensor* Matrix(void* data, int64_t rows, int64_t cols, aclDataType dtype = ACL_FLOAT);
aclScalar* Zero();
aclTensor* Tensor(void* data, int64_t count, aclDataType dtype = ACL_FLOAT, int64_t stride = 1);
