// check_cases NAME [fixed]
#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <string>

#include "cases.h"

namespace {

std::map<std::string, void (*)(bool)>& Cases() {
  static std::map<std::string, void (*)(bool)> cases;
  return cases;
}

// Made before the first call, as a program's own globals are.
std::vector<std::unique_ptr<aclTensor, aclnnStatus (*)(const aclTensor*)>> tensors;
std::unique_ptr<aclScalar, aclnnStatus (*)(const aclScalar*)> zero(nullptr, aclDestroyScalar);

}  // namespace

bool AddCase(const char* name, void (*body)(bool)) { return Cases().emplace(name, body).second; }

uint8_t* Fresh(size_t bytes) {
  void* memory = nullptr;
  aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  return static_cast<uint8_t*>(memory);
}

uint8_t* Zeros(size_t bytes) {
  uint8_t* memory = Fresh(bytes);
  aclrtMemset(memory, bytes, 0, bytes);
  return memory;
}

uint8_t* Pinned(size_t bytes) {
  void* memory = nullptr;
  aclrtMallocHost(&memory, bytes);
  return static_cast<uint8_t*>(std::memset(memory, 0, bytes));
}

aclrtStream NewStream() {
  aclrtStream stream = nullptr;
  aclrtCreateStream(&stream);
  return stream;
}

aclrtEvent NewEvent() {
  aclrtEvent event = nullptr;
  aclrtCreateEvent(&event);
  return event;
}

aclrtStream NewStreamWithCallbacks() {
  aclrtStream stream = NewStream();
  aclrtSubscribeReport(pthread_self(), stream);
  return stream;
}

uint8_t* Indices(const std::vector<int64_t>& values) {
  const size_t size = values.size() * sizeof(int64_t);
  uint8_t* memory = Fresh(size);
  aclrtMemcpy(memory, size, values.data(), size, kToDevice);
  return memory;
}

aclTensor* Matrix(void* data, int64_t rows, int64_t cols, aclDataType dtype) {
  const int64_t shape[] = {rows, cols};
  aclTensor* matrix = aclCreateTensor(shape, 2, dtype, nullptr, 0, ACL_FORMAT_ND, shape, 2, data);
  return tensors.emplace_back(matrix, aclDestroyTensor).get();
}

aclScalar* Zero() {
  float value = 0;
  if (!zero) zero.reset(aclCreateScalar(&value, ACL_FLOAT));
  return zero.get();
}

uint8_t* Workspace() {
  static uint8_t* const memory = Fresh(65536);
  return memory;
}

uint8_t* Host() {
  alignas(64) static uint8_t memory[1 << 20];
  return memory;
}

aclTensor* NewTensor(void* data, int64_t count, aclDataType dtype, int64_t stride) {
  const int64_t storage = count * std::max<int64_t>(std::abs(stride), 1);
  return aclCreateTensor(&count, 1, dtype, &stride, 0, ACL_FORMAT_ND, &storage, 1, data);
}

aclTensor* Tensor(void* data, int64_t count, aclDataType dtype, int64_t stride) {
  return tensors.emplace_back(NewTensor(data, count, dtype, stride), aclDestroyTensor).get();
}

int main(int argc, char** argv) {
  if (argc < 2 || Cases().count(argv[1]) == 0) return 2;
  setenv("FOOTHILL_DEVICES", "2", 0);
  if (aclInit(nullptr) != ACL_SUCCESS || aclrtSetDevice(0) != ACL_SUCCESS) return 3;
  Workspace();
  Cases()[argv[1]](argc > 2);
  aclrtSynchronizeDevice();
  return 0;
}
