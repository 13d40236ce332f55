// Works with the sanitizer that a user's program was built with, although this library was built with none.
//
// ThreadSanitizer cannot see the library's atomics, and would take its mutexes for ordering between commands that
// have none. So the runtime's threads hide all that they do, except while they run a user's code, and each command
// tells the sanitizer exactly what it is ordered after. In a build of the library itself with ThreadSanitizer
// nothing is hidden, so that the runtime's own synchronisation is what gets checked.
#pragma once

#include <array>
#include <vector>

extern "C" {
__attribute__((weak, visibility("default"))) void __lsan_do_leak_check();
__attribute__((weak, visibility("default"))) void __tsan_acquire(void* address);
__attribute__((weak, visibility("default"))) void __tsan_release(void* address);
}

#if defined(__SANITIZE_THREAD__)
#define SHEAF_BUILT_WITH_TSAN true
#else
#define SHEAF_BUILT_WITH_TSAN false
#endif

namespace sheaf::detail::sanitizers {

// Whether a sanitizer follows each allocation, so that no memory may be reused behind its back.
inline bool watch_memory() { return &__lsan_do_leak_check != nullptr || &__tsan_acquire != nullptr; }

// Whether ThreadSanitizer has to be told about ordering.
inline bool watch_order() { return !SHEAF_BUILT_WITH_TSAN && &__tsan_acquire != nullptr; }

inline void release(const void* token) {
  if (watch_order()) __tsan_release(const_cast<void*>(token));
}

inline void acquire(const void* token) {
  if (watch_order()) __tsan_acquire(const_cast<void*>(token));
}

void begin_hiding();
void end_hiding();

// Hides the calling thread's memory accesses and synchronisation while it lives.
class Hidden {
 public:
  Hidden() {
    if (watch_order()) begin_hiding();
  }
  Hidden(const Hidden&) = delete;
  ~Hidden() {
    if (watch_order()) end_hiding();
  }
};

// The tokens that order one command.
struct Ordering {
  std::vector<const void*> after;
  std::array<const void*, 2> before;
};

// Shows what a runtime thread does for a command while it lives. It does nothing if `ordering` is null.
class Shown {
 public:
  explicit Shown(const Ordering* ordering);
  Shown(const Shown&) = delete;
  ~Shown();

 private:
  const Ordering* ordering_;
  unsigned depth_ = 0;
};

}  // namespace sheaf::detail::sanitizers
