#pragma once

#include <cstddef>
#include <span>

// For a function that is reached by a return and not by a call, which leaves the stack at another alignment.
#if defined(__x86_64__)
#define FOOTHILL_RETURN_TARGET __attribute__((force_align_arg_pointer))
#else
#define FOOTHILL_RETURN_TARGET
#endif

namespace foothill::ascendc {

// A function with a stack of its own, which can stop part-way and go on later, on any thread.
class Fiber {
 public:
  explicit Fiber(std::span<std::byte> stack) : stack_(stack) {}

  // The next Resume calls `entry`, which must end in Exit. The fiber is new or discarded.
  void Prepare(void (*entry)());
  // Returns when the fiber suspends or exits.
  void Resume();

  // These are called on the fiber. The first comes before anything else in its entry function.
  void Entered();
  void Suspend();
  // Unwinds nothing.
  [[noreturn]] void Exit();

  // Makes a signal handler that interrupted the fiber return into `function`, which must call Exit.
  void Redirect(void* signal_context, void (*function)());

  // From such a handler too: makes the call that would return to `address` go to `function` instead. False if
  // that cannot be done now.
  bool DivertReturn(void* signal_context, const void* address, void (*function)());

  // Of a suspended fiber. It has the registers too.
  std::span<const std::byte> UsedStack() const {
    return {static_cast<const std::byte*>(stack_pointer_), stack_.data() + stack_.size()};
  }

  // Ends a use of the fiber, whether it has exited or is suspended.
  void Discard();

 private:
  void SwitchOut(void** fake_stack);

  std::span<std::byte> stack_;
  void* stack_pointer_ = nullptr;
  void* resumer_stack_pointer_ = nullptr;

  // What the sanitizers need to follow a switch.
  const void* resumer_stack_ = nullptr;
  size_t resumer_stack_size_ = 0;
  void* race_context_ = nullptr;
  void* resumer_race_context_ = nullptr;
};

// Where a signal interrupted the thread.
void* InterruptedAt(void* signal_context);

}  // namespace foothill::ascendc
