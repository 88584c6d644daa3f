// Streams whose progress a test controls, so that no test of ordering depends on timing.
#pragma once

#include <pthread.h>

#include <future>
#include <thread>

#include "support/status.h"

namespace test {

class Stream {
 public:
  Stream() { Must(aclrtCreateStream(&handle_)); }
  ~Stream() { EXPECT_OK(aclrtDestroyStream(handle_)); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  operator aclrtStream() const { return handle_; }

 private:
  aclrtStream handle_ = nullptr;
};

// Holds a stream, with a blocking callback, until it is opened.
class Gate {
 public:
  explicit Gate(aclrtStream stream)
      : stream_(stream), thread_([opened = opened_.get_future()] {
          opened.wait();
          EXPECT_OK(aclrtProcessReport(-1));
        }) {
    Must(aclrtSubscribeReport(thread_.native_handle(), stream));
    Must(aclrtLaunchCallback([](void*) {}, nullptr, ACL_CALLBACK_BLOCK, stream));
  }
  ~Gate() { Open(); }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;

  void Open() {
    if (!thread_.joinable()) return;
    const pthread_t id = thread_.native_handle();
    opened_.set_value();
    thread_.join();
    EXPECT_OK(aclrtUnSubscribeReport(id, stream_));
  }

 private:
  aclrtStream stream_;
  std::promise<void> opened_;
  std::thread thread_;
};

// Device memory from aclrtMalloc.
class Allocation {
 public:
  explicit Allocation(size_t size, int fill = 0) : size_(size) {
    Must(aclrtMalloc(&data_, size, ACL_MEM_MALLOC_HUGE_FIRST));
    Must(aclrtMemset(data_, size, fill, size));
  }
  ~Allocation() { EXPECT_OK(aclrtFree(data_)); }
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;

  char* data() const { return static_cast<char*>(data_); }

  std::string Read() const {
    std::string bytes(size_, '?');
    Must(aclrtMemcpy(bytes.data(), size_, data_, size_, ACL_MEMCPY_DEVICE_TO_HOST));
    return bytes;
  }

 private:
  void* data_ = nullptr;
  size_t size_;
};

}  // namespace test
