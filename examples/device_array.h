// The host side that the kernel examples share.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"

inline void Check(aclError status) {
  if (status == ACL_SUCCESS) return;
  std::fprintf(stderr, "%s\n", aclGetRecentErrMsg());
  std::exit(1);
}

class DeviceArray {
 public:
  explicit DeviceArray(const std::vector<float>& values) : size_(values.size()) {
    Check(aclrtMalloc(&data_, bytes(), ACL_MEM_MALLOC_HUGE_FIRST));
    Check(aclrtMemcpy(data_, bytes(), values.data(), bytes(), ACL_MEMCPY_HOST_TO_DEVICE));
  }
  ~DeviceArray() { Check(aclrtFree(data_)); }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;

  uint8_t* data() const { return static_cast<uint8_t*>(data_); }
  size_t size() const { return size_; }

  // Waits for the default stream first.
  void Print(const char* label) const {
    std::vector<float> values(size_);
    Check(aclrtSynchronizeStream(nullptr));
    Check(aclrtMemcpy(values.data(), bytes(), data_, bytes(), ACL_MEMCPY_DEVICE_TO_HOST));
    std::printf("%s:", label);
    for (const float value : values) std::printf(" %g", value);
    std::printf("\n");
  }

 private:
  size_t bytes() const { return size_ * sizeof(float); }

  void* data_ = nullptr;
  size_t size_;
};
