// Jobs of several ranks. They use the network when the environment has HCCL_IF_IP.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <optional>
#include <thread>
#include <vector>

#include "hccl/hccl.h"
#include "support/streams.h"

namespace test {

inline constexpr aclError kFailedCollective = ACL_ERROR_RT_FFTS_PLUS_TIMEOUT;
inline constexpr HcclDataType kInt32 = HCCL_DATA_TYPE_INT32;
inline constexpr HcclReduceOp kSum = HCCL_REDUCE_SUM;

using Ints = std::vector<int32_t>;

inline bool UsesNetwork() { return std::getenv("HCCL_IF_IP") != nullptr; }

// Sets a variable, or removes it, for as long as it lives.
class Variable {
 public:
  Variable(const char* name, const char* value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    Set(value);
  }
  ~Variable() { Set(before_ ? before_->c_str() : nullptr); }

 private:
  void Set(const char* value) { value != nullptr ? setenv(name_, value, 1) : unsetenv(name_); }

  const char* name_;
  std::optional<std::string> before_;
};

// Device memory with these values, and a check that nothing is written after them.
template <class T>
class Array {
 public:
  explicit Array(const std::vector<T>& values) : count_(values.size()), memory_(bytes() + kGuard, '#') {
    Must(aclrtMemcpy(data(), bytes(), values.data(), bytes(), ACL_MEMCPY_HOST_TO_DEVICE));
  }

  T* data() const { return reinterpret_cast<T*>(memory_.data()); }

  std::vector<T> Read() const {
    const std::string all = memory_.Read();
    EXPECT_EQ(all.substr(bytes()), std::string(kGuard, '#'));
    std::vector<T> values(count_);
    all.copy(reinterpret_cast<char*>(values.data()), bytes());
    return values;
  }

 private:
  static constexpr size_t kGuard = 64;
  size_t bytes() const { return count_ * sizeof(T); }

  size_t count_;
  Allocation memory_;
};

inline HcclRootInfo NewRootInfo() {
  HcclRootInfo root_info;
  Must(HcclGetRootInfo(&root_info));
  return root_info;
}

struct Rank {
  Rank(uint32_t own, uint32_t count, const HcclRootInfo& root_info) : rank(own), size(count) {
    Must(HcclCommInitRootInfo(size, &root_info, rank, &comm));
  }
  ~Rank() {
    if (comm != nullptr) {
      EXPECT_OK(HcclCommDestroy(comm));
    }
  }

  aclError Sync() const { return aclrtSynchronizeStream(stream); }
  // Of a call that was queued.
  aclError Finish(HcclResult queued) const { return queued == HCCL_SUCCESS ? Sync() : queued; }

  HcclResult AsyncError() const {
    HcclResult error = HCCL_E_RESERVED;
    Must(HcclGetCommAsyncError(comm, &error));
    return error;
  }

  const uint32_t rank;
  const uint32_t size;
  const Stream stream;
  HcclComm comm = nullptr;
};

inline void OnDevice(uint32_t device, const std::function<void(uint32_t)>& body) try {
  SCOPED_TRACE("rank " + std::to_string(device));
  Must(aclrtSetDevice(static_cast<int32_t>(device)));
  body(device);
} catch (const std::exception& error) {
  ADD_FAILURE() << error.what();
}

inline void OnThreads(uint32_t count, const std::function<void(uint32_t)>& body) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (uint32_t device = 0; device < count; ++device) threads.emplace_back(OnDevice, device, body);
}

inline pid_t StartProcess(uint32_t device, const std::function<void(uint32_t)>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child != 0) return child;
  OnDevice(device, body);
  std::fflush(nullptr);
  _exit(testing::Test::HasFailure() ? 1 : 0);
}

// As a shell gives it.
inline int StatusOf(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

inline Ints OnProcesses(uint32_t count, const std::function<void(uint32_t)>& body) {
  Ints children(count);
  for (uint32_t device = 0; device < count; ++device) children[device] = StartProcess(device, body);
  std::ranges::transform(children, children.begin(), StatusOf);
  return children;
}

inline std::function<void(uint32_t)> AsRankOf(uint32_t count, const std::function<void(Rank&)>& body) {
  return [=, root_info = NewRootInfo()](uint32_t number) {
    Rank rank(number, count, root_info);
    body(rank);
  };
}

// Sanitizers and emulators cannot follow a fork of a process with threads, so there the ranks are threads.
inline void RunRanks(uint32_t count, const std::function<void(Rank&)>& body) {
  if (std::getenv("RANKS_ARE_THREADS") != nullptr) return OnThreads(count, AsRankOf(count, body));
  EXPECT_EQ(OnProcesses(count, AsRankOf(count, body)), Ints(count, 0));
}

// Whether a call has this status, and its error text all these parts.
inline testing::AssertionResult FailedWith(aclError status, aclError expected,
                                           const std::vector<std::string>& parts) {
  const std::string text = aclGetRecentErrMsg();
  if (status == expected &&
      std::ranges::all_of(parts, [&](const auto& part) { return text.find(part) != text.npos; }))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "got " << status << " and \"" << text << "\"";
}

}  // namespace test
