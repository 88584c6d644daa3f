#pragma once

#include <cstdint>

namespace foothill {

// While it lives, this thread computes in IEEE mode: round to nearest, subnormals kept, no traps. Programs
// built with -ffast-math run with flush-to-zero, which must not change our results.
class IeeeMode {
 public:
  IeeeMode() : saved_(Read()) {
    if (Differs()) Write(kIeee);
  }
  ~IeeeMode() {
    if (Differs()) Write(saved_);
  }
  IeeeMode(const IeeeMode&) = delete;
  IeeeMode& operator=(const IeeeMode&) = delete;

 private:
#if defined(__x86_64__)
  using Control = uint32_t;
  static constexpr Control kIeee = 0x1F80;
  static constexpr Control kStatusFlags = 0x3F;
  static Control Read() { return __builtin_ia32_stmxcsr(); }
  static void Write(Control control) { asm volatile("ldmxcsr %0" : : "m"(control) : "memory"); }
#elif defined(__aarch64__)
  using Control = uint64_t;
  static constexpr Control kIeee = 0;
  static constexpr Control kStatusFlags = 0;
  static Control Read() {
    Control control = 0;
    asm volatile("mrs %0, fpcr" : "=r"(control));
    return control;
  }
  static void Write(Control control) { asm volatile("msr fpcr, %0" : : "r"(control) : "memory"); }
#else
#error "Foothill runs on x86-64 and AArch64"
#endif

  bool Differs() const { return (saved_ & ~kStatusFlags) != kIeee; }

  Control saved_;
};

}  // namespace foothill
