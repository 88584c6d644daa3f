// The events of memory, streams and the work on them. base/debug/observer.h has the rules for observers.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "acl/acl_rt.h"
#include "base/debug/observer.h"
#include "runtime/memory/address_space.h"
#include "runtime/streams/stream.h"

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
  bool steers = false;       // its values choose what a move puts where
  bool is_indexed = false;   // it is a table, of which only the pieces that list_pieces gives are touched
  bool is_partly_written = false;  // only the part that OnPartWritten gives, if any
  // For an input with padding, while its step is about to run: lists the parts that affect the results.
  std::function<void(FunctionRef<void(const View&)>)> list_used_parts{};
};

struct WorkStep {
  using PieceVisit = FunctionRef<void(ByteRange other_side, ByteRange of_table)>;

  std::vector<Touch> touches;
  // Input values reach the output unchanged, or are not read at all.
  bool only_moves = false;
  // For an operator's step that only moves: runs it on other memory, with a view for each of its touches.
  std::function<void(std::span<const View>)> rerun{};
  // For a step with an indexed touch, while it is about to run. Each piece of the table goes with one of
  // the other side, which is empty for a fill. False, with none listed, if there are more than `limit`.
  std::function<bool(int64_t limit, PieceVisit)> list_pieces{};
  bool combines = false;  // the table's pieces are updated, not replaced
};

// An operator, a kernel launch, a copy, a fill, or an exchange with other ranks.
struct Work {
  enum class Kind : uint8_t { kOperator, kKernel, kCopy, kFill, kCollective };

  // The one that this thread is running, if it is observed.
  static const Work* Current();

  const char* name;
  Kind kind;
  Stream* stream;  // null if the call itself does the work
  std::vector<WorkStep> steps;
  std::shared_ptr<const std::string> signature{};  // an operator's tensors, with dtypes and shapes
  std::span<const BorrowedMemory> borrowed{};
  std::vector<const void*> pointers{};  // among the arguments of a kernel

  const CallSite* site = nullptr;
  // What puts it in order with other work: its stream, or in a graph, the stream that it was captured from.
  const Stream* lane = nullptr;

  bool RunsKernel() const;
  bool HasIndexedTouch() const;
};

// Memory as the program gets it: an allocation, or a mapping of physical memory.
struct Memory {
  MemoryKind kind;
  ByteRange bytes;  // padding included
  size_t requested_size;
  bool is_host_visible;
  bool has_own_pages;
  ByteRange earlier_mapping{};  // of the same physical memory, which may still be there
};

class RuntimeObserver {
 public:
  static std::vector<RuntimeObserver*>& All();

  virtual void OnAllocated(const Memory& /*memory*/) {}
  // Before the memory goes.
  virtual void OnFreed(ByteRange /*bytes*/) {}
  // The program says that these bytes hold nothing.
  virtual void OnUndefined(ByteRange /*bytes*/) {}
  virtual void OnPoolTake(ByteRange /*piece*/) {}
  virtual void OnEmptyPoolTake(const void* /*piece*/) {}
  // The pool hands these bytes out again, as a piece whose bounds and lifetime cannot be checked.
  virtual void OnUncheckedPoolTake(ByteRange /*piece*/) {}
  virtual void OnPoolReturn(const void* /*piece*/) {}

  virtual void OnCopyKind(const char* /*function*/, const void* /*dst*/, const void* /*src*/,
                          aclrtMemcpyKind /*kind*/) {}
  virtual void OnKernelArguments(const char* /*kernel*/, std::span<const void* const> /*pointers*/) {}

  // In the launching thread. The other events of work come in the thread that runs it.
  virtual void OnLaunch(const Work& /*work*/) {}
  virtual void OnWorkBegin(const Work& /*work*/) {}
  virtual void OnStepBegin(const Work& /*work*/, size_t /*step*/) {}
  // Of the current work.
  virtual void OnPartWritten(const View& /*part*/) {}
  // The current work runs a kernel on the AI CPU.
  virtual void OnCpuKernel() {}
  virtual void OnStepEnd(const Work& /*work*/, size_t /*step*/) {}
  // Also after a fault.
  virtual void OnWorkEnd(const Work& /*work*/) {}

  // A mark is an event or a callback. It stands for the work launched on its stream so far.
  virtual void OnMark(const void* /*mark*/, const Stream* /*stream*/) {}
  // It now stands for that work as well.
  virtual void OnMarkExtended(const void* /*mark*/, const Stream* /*stream*/) {}
  virtual void OnMarkDropped(const void* /*mark*/) {}
  virtual void OnStreamWaits(const Stream* /*stream*/, const void* /*mark*/) {}
  // The program has learnt that this work is done.
  virtual void OnMarkReached(const void* /*mark*/) {}
  virtual void OnStreamSynchronized(const Stream* /*stream*/) {}

  // Later work of the stream cannot start before the callback has returned.
  virtual void OnStreamHeld(const void* /*callback*/, const Stream* /*stream*/) {}
  virtual void OnCallbackBegin(const void* /*callback*/) {}
  // Also for one that is dropped and never runs.
  virtual void OnCallbackEnd(const void* /*callback*/) {}

  // The current call has made this process a rank of a communicator. `twin` is another rank on the same
  // device.
  virtual void OnRankJoined(int /*rank*/, std::optional<int> /*twin*/) {}

  // A lane of a replay has had its last work.
  virtual void OnLaneEnd(const Stream* /*lane*/) {}
  // At the end of a capture: the stream that began it never waits for this call of another.
  virtual void OnUnjoinedCall(const void* /*graph*/, const Stream* /*stream*/, const char* /*call*/) {}

 protected:
  ~RuntimeObserver() = default;
};

// While it lives, the work that this thread launches has this lane.
class InLane {
 public:
  explicit InLane(const Stream* lane);
  ~InLane();
  InLane(const InLane&) = delete;
  InLane& operator=(const InLane&) = delete;

 private:
  const Stream* outer_;
};

// Publishes the launch, and hands the work to its stream, or else does it. `run` does one step.
void SubmitObserved(Work work, Cost cost, std::function<void(size_t)> run);

// The events one by one, for work of one step that goes on while its stream runs nothing. Its site must be
// set.
std::shared_ptr<const Work> PublishLaunch(Work work);
void PublishBegin(const Work& work);
void PublishEnd(const Work& work, const Error* failure);

}  // namespace foothill
