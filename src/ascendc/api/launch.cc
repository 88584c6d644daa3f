// libascendcl: kernel launches, and the helpers of the CPU mode.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "ascendc/core.h"
#include "ascendc/grid.h"
#include "base/built_for.h"
#include "base/system/float_mode.h"
#include "runtime/device.h"
#include "runtime/memory/allocator.h"
#include "runtime/memory/pageable_writes.h"
#include "runtime/observer.h"
#include "runtime/streams/capture.h"

namespace foothill::abi {
namespace {

void CheckBlockCount(uint32_t blocks) {
  if (blocks < 1 || blocks > ascendc::kMaxBlocks) {
    Fail(ACL_ERROR_INVALID_PARAM, "blockDim is {}, but must be from 1 to {}", blocks, ascendc::kMaxBlocks);
  }
}

thread_local uint64_t tiling_key_of_caller = 0;

struct KernelCall {
  void Submit(Stream& stream) const {
    if (IsCapturing(stream)) return Capture(stream, {name, [*this](Stream& later) { Submit(later); }});
    KernelCall timed = *this;
    timed.rules.time = AddressSpace().LastFreeTime();
    const auto run = [timed, pending = rules.allows_host_memory ? AnnounceAnyWrite() : nullptr] {
      ascendc::RunGrid(timed.closure, timed.blocks, timed.rules, {});
    };
    if (!MayBeObserved()) return stream.Submit(name, Cost::Unknown(), run);
    SubmitObserved(Describe(&stream), Cost::Unknown(), [run](size_t /*step*/) { run(); });
  }

  void RunInCaller() const {
    const IeeeMode ieee;
    const auto run = [&](size_t /*step*/) {
      ascendc::RunGrid(closure, blocks, rules, {.tiling_key = tiling_key_of_caller});
    };
    MayBeObserved() ? SubmitObserved(Describe(nullptr), {}, run) : run(0);
  }

  Work Describe(Stream* stream) const {
    return {.name = name,
            .kind = Work::Kind::kKernel,
            .stream = stream,
            .steps = {WorkStep()},
            .borrowed = rules.borrowed,
            .pointers = pointers};
  }

  const char* name;
  Closure closure;
  std::shared_ptr<void> owner;  // of the closure's state
  uint32_t blocks;
  AccessRules rules;
  std::vector<const void*> pointers;  // for observers
};

}  // namespace

int Launch(const char* kernel, const Grid& grid, const Closure& closure, const void* const* pointers,
           size_t pointer_count) {
  if (ascendc::Core::Current() != nullptr)
    ascendc::Core::Executing("a launch").Fault("a kernel cannot launch {}", kernel);
  return ApiCall(kernel, [&] {
    const KernelCall call = {
        kernel,
        closure,
        std::shared_ptr<void>(closure.state, closure.destroy),
        grid.blocks,
        AccessRules{.borrowed = Borrowing::OfThisThread()}.ForKernelGiven({pointers, pointer_count}),
        std::vector<const void*>(pointers, pointers + (MayBeObserved() ? pointer_count : 0))};
    if (grid.in_caller) {
      CheckBlockCount(grid.blocks);
      return call.RunInCaller();
    }
    Stream& stream = StreamOf(grid.stream);
    try {
      CheckBlockCount(grid.blocks);
    } catch (const Error& error) {
      // Nobody looks at the result of <<<>>>.
      stream.EnqueueFault(kernel, {ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, error.what()});
      throw Error(error.code(), error.what(), {Mistake::kPublished});
    }
    Publish(&RuntimeObserver::OnKernelArguments, kernel, std::span(pointers, pointer_count));
    call.Submit(stream);
  });
}

int RefuseArgument(const char* kernel, const char* parameter, size_t given_size, size_t size) {
  return ApiCall(kernel, [&] {
    Fail(ACL_ERROR_INVALID_PARAM, "{} takes a value of {} bytes, or its address, but was given {}", parameter,
         size, given_size > 0 ? Format("one of {}", given_size) : "null");
  });
}

// Compiled code declares this itself, and calls it as it loads.
ACL_FUNC_VISIBILITY void DeclareBuiltFor(const char* chip, int fit);
void DeclareBuiltFor(const char* chip, int fit) {
  // A later release may have built it, for a chip that this one lacks.
  if (const Chip* known = FindChip(chip)) AddBuiltFor({known, static_cast<BuiltFor::Fit>(fit)});
}

void SetTilingKeyOfCaller(uint64_t key) { tiling_key_of_caller = key; }

void ExitOnFailure(int status) {
  if (status == ACL_SUCCESS) return;
  std::fprintf(stderr, "foothill: %s\n", TakeErrorText());
  std::exit(1);
}

void* AllocateGlobal(size_t size) {
  void* memory = nullptr;
  ExitOnFailure(ApiCall("GmAlloc", [&] {
    memory = AllocateDeviceMemory(0, std::max<size_t>(size, 1), /*is_host_visible=*/true);
  }));
  return memory;
}

void FreeGlobal(void* memory) {
  if (memory != nullptr) ExitOnFailure(ApiCall("GmFree", [&] { FreeMemory(memory, MemoryKind::kDevice); }));
}

}  // namespace foothill::abi
