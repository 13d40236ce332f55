// Kernels round to nearest and trap no floating-point exception, as on a GPU. Idle lanes of a vector raise some.
#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace sheaf::detail::cpu {

// Puts the calling thread in that mode while it lives. Reading the mode takes about 8 ns, so a worker keeps one of
// these for all its life, and those inside it do nothing.
class DefaultFloatingPoint {
#ifdef __x86_64__
 public:
  DefaultFloatingPoint() {
    if (!is_outermost_) return;
    is_set_ = true;
    saved_ = _mm_getcsr();
    if (wanted() != saved_) _mm_setcsr(wanted());
  }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  ~DefaultFloatingPoint() {
    if (!is_outermost_) return;
    is_set_ = false;
    if (wanted() != saved_) _mm_setcsr(saved_);
  }

 private:
  unsigned wanted() const { return (saved_ | _MM_MASK_MASK) & ~_MM_ROUND_MASK; }

  static inline constinit thread_local bool is_set_ = false;
  const bool is_outermost_ = !is_set_;
  unsigned saved_ = 0;
#endif
};

}  // namespace sheaf::detail::cpu
