// The events of memory, streams and the work on them. base/observer.h has the rules for observers.
#pragma once

#include <csignal>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "acl/acl_rt.h"
#include "base/observer.h"
#include "runtime/address_space.h"
#include "runtime/stream.h"

namespace foothill {

// Memory that a step reads or writes. It is never empty.
struct Touch {
  static Touch OfBytes(const char* name, const void* start, size_t size, bool writes);
  static Touch OfRows(const char* name, const void* start, size_t pitch, size_t width, size_t height,
                      bool writes);

  std::string name;
  const void* base;  // the pointer that the program gave
  View view;
  bool writes;
  bool is_opaque = false;    // it goes to a kernel, which may use any part of it
  bool is_internal = false;  // Foothill, not the program, chose the address
};

// An operator, a kernel launch, a copy or a fill.
struct Work {
  enum class Kind : uint8_t { kOperator, kKernel, kCopy, kFill };

  // The one that this thread is running, if it is observed.
  static const Work* Current();

  const char* name;
  Kind kind;
  Stream* stream;  // null if the call itself does the work
  std::vector<std::vector<Touch>> steps;
  // Input values reach the output unchanged, or are not read at all.
  bool only_moves = false;
  std::shared_ptr<const std::string> signature{};  // an operator's tensors, with dtypes and shapes
  std::span<const BorrowedMemory> borrowed{};
  const CallSite* site = nullptr;
};

// Memory as the program gets it: an allocation, or a mapping of physical memory.
struct Memory {
  MemoryKind kind;
  ByteRange bytes;  // padding included
  size_t requested_size;
  bool is_host_visible;
  bool is_fresh = true;  // false for physical memory that has been mapped before
};

class RuntimeObserver {
 public:
  static std::vector<RuntimeObserver*>& All();

  virtual void OnAllocated(const Memory& /*memory*/) {}
  // Before the memory goes.
  virtual void OnFreed(ByteRange /*bytes*/) {}
  virtual void OnPoolTake(ByteRange /*piece*/) {}
  virtual void OnEmptyPoolTake(const void* /*piece*/) {}
  virtual void OnPoolReturn(const void* /*piece*/) {}

  // In the handler of a signal. True if the observer had protected the address, and has now lifted that.
  virtual bool OnProtectionFault(const void* /*address*/) { return false; }

  virtual void OnCopyKind(const char* /*function*/, const void* /*dst*/, const void* /*src*/,
                          aclrtMemcpyKind /*kind*/) {}
  virtual void OnKernelArguments(const char* /*kernel*/, std::span<const void* const> /*pointers*/) {}

  // In the launching thread. The other events of work come in the thread that runs it.
  virtual void OnLaunch(const Work& /*work*/) {}
  virtual void OnWorkBegin(const Work& /*work*/) {}
  virtual void OnStepBegin(const Work& /*work*/, std::span<const Touch> /*touches*/) {}
  virtual void OnStepEnd(const Work& /*work*/, std::span<const Touch> /*touches*/) {}
  // Also after a fault.
  virtual void OnWorkEnd(const Work& /*work*/) {}

  // A mark is an event or a callback. It stands for the work launched on its stream so far.
  virtual void OnMark(const void* /*mark*/, const Stream* /*stream*/) {}
  virtual void OnMarkDropped(const void* /*mark*/) {}
  virtual void OnStreamWaits(const Stream* /*stream*/, const void* /*mark*/) {}
  // The program has learnt that this work is done.
  virtual void OnMarkReached(const void* /*mark*/) {}
  virtual void OnStreamSynchronized(const Stream* /*stream*/) {}

 protected:
  ~RuntimeObserver() = default;
};

// For a handler of SIGSEGV: whether the access may simply be tried again.
bool IsProtectionLifted(const siginfo_t& signal);

// Publishes the launch, and hands the work to its stream, or else does it. `run` does one step.
void SubmitObserved(Work work, Cost cost, std::function<void(size_t)> run);

}  // namespace foothill
