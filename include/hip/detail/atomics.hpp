// HIP's atomic functions. All are relaxed, and each has a form for the block, the device and the system.
#pragma once

#include <hip/detail/prelude.h>

namespace sheaf::detail {

// As a parameter's type it leaves `T` to be deduced from the address alone.
template <class T>
using atomic_operand = typename std::enable_if<__is_arithmetic(T), T>::type;

template <class T>
SHEAF_DEVICE_FUNCTION T* scoped(T* address, scope within) {
  return static_cast<T*>(__sheaf_atomic_scope(const_cast<typename std::remove_cv<T>::type*>(address), within));
}

template <class T>
SHEAF_DEVICE_FUNCTION T swap_in(T* address, T value, int) {
  T old;
  __atomic_exchange(address, &value, &old, __ATOMIC_RELAXED);
  return old;
}

}  // namespace sheaf::detail

#define SHEAF_ATOMIC(name, within, operation)                                                                \
  template <class T>                                                                                         \
  SHEAF_DEVICE_FUNCTION T name(T* address, sheaf::detail::atomic_operand<T> value) {                         \
    return operation(sheaf::detail::scoped(address, sheaf::detail::scope::within), value, __ATOMIC_RELAXED); \
  }

#define SHEAF_ATOMICS(suffix, within)                                                                                 \
  SHEAF_ATOMIC(atomicAdd##suffix, within, __atomic_fetch_add)                                                         \
  SHEAF_ATOMIC(atomicSub##suffix, within, __atomic_fetch_sub)                                                         \
  SHEAF_ATOMIC(atomicMin##suffix, within, __atomic_fetch_min)                                                         \
  SHEAF_ATOMIC(atomicMax##suffix, within, __atomic_fetch_max)                                                         \
  SHEAF_ATOMIC(atomicAnd##suffix, within, __atomic_fetch_and)                                                         \
  SHEAF_ATOMIC(atomicOr##suffix, within, __atomic_fetch_or)                                                           \
  SHEAF_ATOMIC(atomicXor##suffix, within, __atomic_fetch_xor)                                                         \
  SHEAF_ATOMIC(atomicInc##suffix, within, __atomic_fetch_uinc)                                                        \
  SHEAF_ATOMIC(atomicDec##suffix, within, __atomic_fetch_udec)                                                        \
  SHEAF_ATOMIC(atomicExch##suffix, within, sheaf::detail::swap_in)                                                    \
  template <class T>                                                                                                  \
  SHEAF_DEVICE_FUNCTION T atomicCAS##suffix(T* address, sheaf::detail::atomic_operand<T> expected,                    \
                                            sheaf::detail::atomic_operand<T> value) {                                 \
    __atomic_compare_exchange(sheaf::detail::scoped(address, sheaf::detail::scope::within), &expected, &value, false, \
                              __ATOMIC_RELAXED, __ATOMIC_RELAXED);                                                    \
    return expected;                                                                                                  \
  }
SHEAF_ATOMICS(, device)
SHEAF_ATOMICS(_block, work_group)
SHEAF_ATOMICS(_system, system)

// On AMD's GPUs these choose between instructions. Here there is one, and it is safe.
SHEAF_ATOMIC(unsafeAtomicAdd, device, __atomic_fetch_add)
SHEAF_ATOMIC(unsafeAtomicMin, device, __atomic_fetch_min)
SHEAF_ATOMIC(unsafeAtomicMax, device, __atomic_fetch_max)
SHEAF_ATOMIC(safeAtomicAdd, device, __atomic_fetch_add)
SHEAF_ATOMIC(safeAtomicMin, device, __atomic_fetch_min)
SHEAF_ATOMIC(safeAtomicMax, device, __atomic_fetch_max)
#undef SHEAF_ATOMICS
#undef SHEAF_ATOMIC

SHEAF_DEVICE_FUNCTION void atomicAddNoRet(float* address, float value) { atomicAdd(address, value); }
