// The kinds of finding. Their names are a stored format: suppression files and JSON reports have them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace foothill::check {

enum class Kind : uint8_t {
  kMissingSync,
  kOutOfBounds,
  kPaddingWrite,
  kUseAfterFree,
  kFreedInUse,
  kBadFree,
  kSmallWorkspace,
  kIgnoredWorkspace,
  kUninitialized,
  kHostPointer,
  kCopyKind,
  kHostAccess,
  kNoDevice,
  kLeak,
  kDeadHandle,
  kExecutorReuse,
  kSyncInCapture,
  kUnjoinedStream,
  kDType,
  kFailsOnDevice,
  kMayFailOnDevice,
  kIgnoredWrite,
  kFailedCall,
  kPartialBlock,
  kLocalOverflow,
  kCubeOverflow,
  kBufferOverrun,
  kMisaligned,
  kOperandOverlap,
  kPipeRace,
  kVectorRace,
  kScalarRace,
  kQueueMisuse,
  kFreedTensor,
  kUnmatchedFlag,
  kDeadlock,
  kWideBarrier,
  kCoreRace,
  kSharedCacheLine,
  kAtomicLeftOn,
  kMaskLeftOn,
  kKernelFault,
  kUnchecked,
};

// A rule that is not confirmed for a device, or that a correct program may break, gives a warning. A note is
// about the checker and not the program, and never fails a run.
enum class Severity : uint8_t { kNote, kWarning, kError };

struct KindInfo {
  std::string_view name;
  Severity severity;
  const char* meaning;
  const char* fix;
};

// In the order of Kind.
inline constexpr std::array kKinds = std::to_array<KindInfo>({
    {"missing-sync", Severity::kError,
     "The host or a stream uses memory that another stream may not be done with",
     "synchronize that stream first, or record an event on it and wait for the event"},
    {"out-of-bounds", Severity::kError, "A tensor or a copy does not fit in its allocation or pool piece",
     "check the shape, strides, offset and element size against the size that was allocated"},
    {"padding-write", Severity::kWarning,
     "A write past the requested size, into the padding of an allocation",
     "allocate more, or write less; in a kernel, DataCopyPad writes exact lengths"},
    {"use-after-free", Severity::kError, "Memory is used after it was freed or returned to its pool",
     "keep the memory until the last launch that uses it"},
    {"freed-in-use", Severity::kError, "Memory is freed while queued work may still need it",
     "synchronize the stream before freeing"},
    {"bad-free", Severity::kError, "A second free, or a free of something that is not an allocation",
     "free each allocation once, by its start, with the function that matches"},
    {"small-workspace", Severity::kError, "The workspace is smaller than the first call asked for",
     "allocate the size that this call's GetWorkspaceSize returned, and pass that size"},
    {"ignored-workspace", Severity::kWarning,
     "A built-in operator gets no workspace, or too little; on a device it may need one",
     "allocate the size that this call's GetWorkspaceSize returned, and pass that size"},
    {"uninitialized", Severity::kError, "A value that nothing has written is used, or copied to the host",
     "write every element first; look for a tail that is left out, or a missing clear"},
    {"host-pointer", Severity::kError, "Ordinary host memory is given to an operator or a kernel",
     "copy the data to memory from aclrtMalloc"},
    {"copy-kind", Severity::kError, "The kind of a copy contradicts its addresses",
     "pass the kind that matches, and dst before src"},
    {"host-access", Severity::kError, "Host code reads or writes device memory", "go through aclrtMemcpy"},
    {"no-device", Severity::kError, "A thread calls without a device",
     "call aclrtSetDevice or aclrtSetCurrentContext in each thread"},
    {"leak", Severity::kError, "A descriptor or an executor is never destroyed",
     "destroy it with its aclDestroy function; an executor is also used up by a launch, unless it is "
     "repeatable"},
    {"dead-handle", Severity::kError,
     "A descriptor, stream or event is used or destroyed after it was destroyed",
     "destroy each handle once, and last; a list destroys its members"},
    {"executor-reuse", Severity::kError, "An executor is used after its launch",
     "call GetWorkspaceSize before each launch, or aclSetAclOpExecutorRepeatable before the first"},
    {"sync-in-capture", Severity::kError, "A sync or a blocking copy during graph capture",
     "move it out of the capture, or use the asynchronous call"},
    {"unjoined-stream", Severity::kWarning,
     "A stream joins a capture, and nothing in the graph waits for its work",
     "record an event after its last call, and make the capturing stream wait for it"},
    {"dtype", Severity::kError, "A dtype that the operator or the chip lacks",
     "convert with aclnnCast first"},
    {"fails-on-device", Severity::kError,
     "A call that Foothill accepts, and that was observed to fail on a device", ""},
    {"may-fail-on-device", Severity::kWarning,
     "A call that a device may refuse, by a rule that is documented, stated by a client or inferred", ""},
    {"ignored-write", Severity::kError, "SetData or a similar setter on a tensor that is not on the host",
     "write to a tensor from AllocHostTensor, or fill this one with an operator"},
    {"failed-call", Severity::kWarning, "Any other call, or queued work, fails",
     "check the status of each call; aclGetRecentErrMsg has this text"},
    {"partial-block", Severity::kWarning, "DataCopy drops the bytes after the last whole block of 32",
     "use DataCopyPad, or round the count up"},
    {"ub-overflow", Severity::kError, "Buffers or an operand do not fit in the Unified Buffer",
     "use smaller tiles or fewer buffers; InitBuffer counts bytes, and instructions count elements"},
    {"cube-overflow", Severity::kError,
     "A tiling, a buffer or an operand does not fit in a memory of the cube unit",
     "make the base block or the buffers smaller; matmul_tiling finds a base block that fits"},
    {"buffer-overrun", Severity::kWarning,
     "An instruction writes a little past its buffer, or reads well past it",
     "check the count and the offset, or round the buffer's size up to what the instruction covers"},
    {"misaligned", Severity::kError,
     "A local operand does not start on 32 bytes, or on a fractal in the cube unit",
     "use an offset that is a multiple of 32 bytes, and a mask or Gather for the rest"},
    {"operand-overlap", Severity::kWarning, "The result of an instruction partly overlaps a source",
     "make them the very same elements, or use another buffer"},
    {"pipe-race", Severity::kError, "Two pipes of a core use the same bytes, in no fixed order",
     "pass the buffer through a queue, or put SetFlag and WaitFlag between the two"},
    {"vector-race", Severity::kWarning,
     "With auto-sync off, two vector instructions or two small Mmads depend on each other, with no barrier "
     "between",
     "put PipeBarrier<PIPE_V>() between the two, or for Mmad PipeBarrier<PIPE_M>()"},
    {"scalar-race", Severity::kWarning,
     "With auto-sync off, GetValue or SetValue depends on another pipe, with no flag between",
     "put SetFlag and WaitFlag between the two"},
    {"queue-misuse", Severity::kError, "A queue is asked for what it does not have",
     "give each buffer one AllocTensor, EnQue, DeQue and FreeTensor, in that order"},
    {"freed-tensor", Severity::kWarning, "A local tensor is used after FreeTensor",
     "call FreeTensor after the last instruction that uses the tensor"},
    {"unmatched-flag", Severity::kError, "A flag is waited for but not set, or set but not waited for",
     "give each flag that is set one wait with the same event and id, on every path"},
    {"deadlock", Severity::kError, "Blocks wait for a block that will never come",
     "let every block reach each SyncAll, those without work too"},
    {"wide-barrier", Severity::kWarning, "SyncAll among more blocks than the chip has cores",
     "launch no more blocks than GetCoreNumAiv gives"},
    {"core-race", Severity::kError,
     "Two blocks use the same global memory, one of them writing, in no fixed order",
     "give each block its own bytes (DataCopyPad writes exact lengths), use atomics, or put SyncAll between"},
    {"shared-cache-line", Severity::kError, "Two blocks store scalars in one 64-byte line of global memory",
     "give each block whole lines, write with DataCopyPad, or call DataCacheCleanAndInvalid"},
    {"atomic-left-on", Severity::kWarning, "A block ends in an atomic mode",
     "call SetAtomicNone after the copy"},
    {"mask-left-on", Severity::kWarning, "A block ends in counter mode, or with a vector mask of its own",
     "call SetMaskNorm and ResetMask after the last instruction that needs the mask"},
    {"kernel-fault", Severity::kError, "Any other fault of a kernel", ""},
    {"unchecked", Severity::kNote,
     "The checker has reached one of its limits, and may have missed a mistake there", ""},
});
static_assert(kKinds.size() == static_cast<size_t>(Kind::kUnchecked) + 1);

constexpr const KindInfo& InfoOf(Kind kind) { return kKinds[static_cast<size_t>(kind)]; }

constexpr const char* NameOf(Severity severity) {
  return severity == Severity::kError ? "error" : severity == Severity::kWarning ? "warning" : "note";
}

constexpr std::optional<Kind> KindNamed(std::string_view name) {
  for (size_t index = 0; index < kKinds.size(); ++index) {
    if (kKinds[index].name == name) return static_cast<Kind>(index);
  }
  return std::nullopt;
}

}  // namespace foothill::check
