// Partial results that all work-items of a launch add to, for spans that are too large for each to have a copy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sycl/atomic_ref.hpp>
#include <sycl/functional.hpp>

namespace sycl::detail {

template <class T>
using launch_atomic = atomic_ref<T, memory_order::relaxed, memory_scope::device>;

// How a work-item gets at shared partial results.
struct sharing {
  // Elements whose indices are equal modulo this have one lock.
  static constexpr std::size_t lock_count = 1024;

  std::uint64_t* lock = nullptr;  // Holds its owner, or zero.
  std::uint64_t owner = 0;        // Another number in each work-item. Zero if the results are not shared after all.
};

template <class Partial, class T, class Op>
void add_under_lock(Partial& partial, const T& value, const Op& op, const sharing& access) {
  const launch_atomic<std::uint64_t> lock(*access.lock);
  // The lanes of a warp may move together, so none may wait in a loop of its own while another holds the lock. This
  // loop ends on the release, which a compiler cannot tie to the acquisition and so cannot move out of it.
  bool has_released = false;
  while (!has_released) {
    std::uint64_t holder = 0;
    if (lock.compare_exchange_strong(holder, access.owner, memory_order::acquire)) partial.add(value, op);
    holder = access.owner;
    has_released = lock.compare_exchange_strong(holder, 0, memory_order::release);
  }
}

template <bool HasIdentity, class Partial, class T, class Op>
void add_shared(Partial& partial, const T& value, const Op& op, const sharing& access) {
  constexpr bool is_word = HasIdentity && std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);
  if (access.owner == 0) {
    partial.add(value, op);
  } else if constexpr (is_word && is_plus<Op, T>) {
    launch_atomic<T>(partial.value).fetch_add(value);
  } else if constexpr (is_word) {
    const launch_atomic<T> word(partial.value);
    T old = word.load();
    while (!word.compare_exchange_weak(old, static_cast<T>(op(old, value)))) {
    }
  } else {
    add_under_lock(partial, value, op, access);
  }
}

}  // namespace sycl::detail
