// The switch is our own few instructions: swapcontext makes a system call, and a block may last a
// microsecond.
#include "ascendc/fiber.h"

#include <ucontext.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/debug/sanitizers.h"

// Saves the registers that a call must keep, stores the stack pointer in *from, and goes on from `to`.
extern "C" [[gnu::visibility("hidden")]] void FoothillSwitchStack(void** from, void* to);

#if defined(__CET__) && (__CET__ & 2) != 0
#error "The switch leaves a shadow stack behind, so this file must not be marked as fit for one"
#elif defined(__x86_64__)
asm(R"(.pushsection .text
FoothillSwitchStack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
.popsection)");
#elif defined(__aarch64__)
asm(R"(.pushsection .text
.balign 4
FoothillSwitchStack:
  sub sp, sp, #160
  stp x19, x20, [sp]; stp x21, x22, [sp, #16]; stp x23, x24, [sp, #32]; stp x25, x26, [sp, #48]
  stp x27, x28, [sp, #64]; stp d8, d9, [sp, #80]; stp d10, d11, [sp, #96]; stp d12, d13, [sp, #112]
  stp d14, d15, [sp, #128]; stp x29, x30, [sp, #144]
  mov x2, sp
  str x2, [x0]
  mov sp, x1
  ldp x19, x20, [sp]; ldp x21, x22, [sp, #16]; ldp x23, x24, [sp, #32]; ldp x25, x26, [sp, #48]
  ldp x27, x28, [sp, #64]; ldp d8, d9, [sp, #80]; ldp d10, d11, [sp, #96]; ldp d12, d13, [sp, #112]
  ldp d14, d15, [sp, #128]; ldp x29, x17, [sp, #144]
  add sp, sp, #160
  mov x30, xzr
  ret x17
.popsection)");
#else
#error "Fibers are written for x86-64 and AArch64"
#endif

namespace foothill::ascendc {
namespace {

// The words of a first frame: zeros for the saved registers, then the entry function. It finds a return
// address of 0, which is where debuggers and unwinders stop.
#if defined(__x86_64__)
constexpr int kFrameWords = 8;
constexpr int kEntryWord = 6;
#else
constexpr int kFrameWords = 20;
constexpr int kEntryWord = 19;
#endif

}  // namespace

void Fiber::Prepare(void (*entry)()) {
  if (__tsan_create_fiber != nullptr) race_context_ = __tsan_create_fiber(0);
  void** frame = reinterpret_cast<void**>(stack_.data() + stack_.size()) - kFrameWords;
  std::fill_n(frame, kFrameWords, nullptr);
  frame[kEntryWord] = reinterpret_cast<void*>(entry);
  stack_pointer_ = static_cast<void*>(frame);
}

void Fiber::Resume() {
  void* fake_stack = nullptr;
  if (__sanitizer_start_switch_fiber != nullptr)
    __sanitizer_start_switch_fiber(&fake_stack, stack_.data(), stack_.size());
  if (race_context_ != nullptr) {
    resumer_race_context_ = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(race_context_, 0);
  }
  FoothillSwitchStack(&resumer_stack_pointer_, stack_pointer_);
  if (__sanitizer_finish_switch_fiber != nullptr)
    __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
}

void Fiber::Entered() {
  if (__sanitizer_finish_switch_fiber != nullptr)
    __sanitizer_finish_switch_fiber(nullptr, &resumer_stack_, &resumer_stack_size_);
}

void Fiber::Suspend() {
  void* fake_stack = nullptr;
  SwitchOut(&fake_stack);
  if (__sanitizer_finish_switch_fiber != nullptr)
    __sanitizer_finish_switch_fiber(fake_stack, &resumer_stack_, &resumer_stack_size_);
}

void Fiber::Exit() {
  SwitchOut(nullptr);
  __builtin_unreachable();
}

void Fiber::Discard() {
  // Frames that never returned have left their guards behind, for whatever uses these addresses next.
  if (__asan_unpoison_memory_region != nullptr) __asan_unpoison_memory_region(stack_.data(), stack_.size());
  if (race_context_ != nullptr) __tsan_destroy_fiber(std::exchange(race_context_, nullptr));
}

void Fiber::SwitchOut(void** fake_stack) {
  void* const to = resumer_stack_pointer_;
  if (__sanitizer_start_switch_fiber != nullptr)
    __sanitizer_start_switch_fiber(fake_stack, resumer_stack_, resumer_stack_size_);
  if (race_context_ != nullptr) __tsan_switch_to_fiber(resumer_race_context_, 0);
  FoothillSwitchStack(&stack_pointer_, to);
}

// The stack may be full, so `function` starts again at its top.
void Fiber::Redirect(void* signal_context, void (*function)()) {
  if (__asan_unpoison_memory_region != nullptr) __asan_unpoison_memory_region(stack_.data(), stack_.size());
  mcontext_t& registers = static_cast<ucontext_t*>(signal_context)->uc_mcontext;
  const auto top = reinterpret_cast<uintptr_t>(stack_.data() + stack_.size());
#if defined(__x86_64__)
  registers.gregs[REG_RSP] = static_cast<greg_t>(top - sizeof(void*));
  registers.gregs[REG_RIP] = reinterpret_cast<greg_t>(function);
#else
  registers.sp = top;
  registers.pc = reinterpret_cast<uintptr_t>(function);
#endif
}

// The address lies in the callee's frame. Any stale copy of it is dead, so every copy is replaced.
__attribute__((no_sanitize("address", "thread"))) bool Fiber::DivertReturn(void* signal_context,
                                                                           const void* address,
                                                                           void (*function)()) {
  mcontext_t& registers = static_cast<ucontext_t*>(signal_context)->uc_mcontext;
  const auto target = reinterpret_cast<uintptr_t>(function);
  bool is_diverted = false;
  const auto divert = [&](auto& word) __attribute__((no_sanitize("address", "thread"))) {
    if (word != reinterpret_cast<uintptr_t>(address)) return;
    word = target;
    is_diverted = true;
  };
#if defined(__x86_64__)
  auto* word = reinterpret_cast<uintptr_t*>(registers.gregs[REG_RSP]);
#else
  auto* word = reinterpret_cast<uintptr_t*>(registers.sp);
#endif
  auto* const top = reinterpret_cast<uintptr_t*>(stack_.data() + stack_.size());
  if (word < reinterpret_cast<uintptr_t*>(stack_.data()) || word >= top) return false;
#if defined(__aarch64__)
  divert(registers.regs[30]);
#endif
  for (; word < top; ++word) divert(*word);
  return is_diverted;
}

void* InterruptedAt(void* signal_context) {
  const mcontext_t& registers = static_cast<ucontext_t*>(signal_context)->uc_mcontext;
#if defined(__x86_64__)
  return reinterpret_cast<void*>(registers.gregs[REG_RIP]);
#else
  return reinterpret_cast<void*>(registers.pc);
#endif
}

}  // namespace foothill::ascendc
