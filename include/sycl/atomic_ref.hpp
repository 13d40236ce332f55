// `atomic_ref`, on the compiler's `__atomic_*` built-ins.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sheaf/detail/builtins.hpp>
#include <sycl/access.hpp>
#include <sycl/memory_model.hpp>

namespace sycl {
namespace detail {

constexpr memory_order read_part(memory_order order) noexcept {
  if (order == memory_order::acq_rel) return memory_order::acquire;
  return order == memory_order::release ? memory_order::relaxed : order;
}

constexpr memory_order write_part(memory_order order) noexcept {
  if (order == memory_order::acq_rel) return memory_order::release;
  return order == memory_order::acquire ? memory_order::relaxed : order;
}

// Whether the compiler has fetch-and-add, and fetch-and-minimum, for a type. What it lacks is a compare-exchange loop.
#ifdef __clang__
template <class T>
inline constexpr bool has_fetch_add = std::is_arithmetic_v<T>;
template <class T>
inline constexpr bool has_fetch_min = std::is_arithmetic_v<T>;
#else
template <class T>
inline constexpr bool has_fetch_add = std::is_integral_v<T>;
template <class T>
inline constexpr bool has_fetch_min = false;
#endif

}  // namespace detail

template <class T, memory_order DefaultOrder, memory_scope DefaultScope,
          access::address_space Space = access::address_space::generic_space>
class atomic_ref {
  static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= 8 && (sizeof(T) & (sizeof(T) - 1)) == 0,
                "sycl::atomic_ref needs an integer, a floating-point number or a pointer of at most 64 bits");

 public:
  using value_type = T;
  using difference_type = std::conditional_t<std::is_pointer_v<T>, std::ptrdiff_t, T>;

  static constexpr std::size_t required_alignment = sizeof(T);
  static constexpr bool is_always_lock_free = true;
  static constexpr memory_order default_read_order = detail::read_part(DefaultOrder);
  static constexpr memory_order default_write_order = detail::write_part(DefaultOrder);
  static constexpr memory_order default_read_modify_write_order = DefaultOrder;
  static constexpr memory_scope default_scope = DefaultScope;

  explicit atomic_ref(T& object) noexcept : object_(&object) {}
  atomic_ref(const atomic_ref&) noexcept = default;
  atomic_ref& operator=(const atomic_ref&) = delete;

  bool is_lock_free() const noexcept { return true; }

  void store(T value, memory_order order = default_write_order, memory_scope scope = DefaultScope) const noexcept {
    __atomic_store(within(scope), &value, static_cast<int>(detail::write_part(order)));
  }

  T load(memory_order order = default_read_order, memory_scope scope = DefaultScope) const noexcept {
    T value;
    __atomic_load(within(scope), &value, static_cast<int>(detail::read_part(order)));
    report(value, value);
    return value;
  }

  T exchange(T value, memory_order order = DefaultOrder, memory_scope scope = DefaultScope) const noexcept {
    T old;
    __atomic_exchange(within(scope), &value, &old, static_cast<int>(order));
    report(old, value);
    return old;
  }

#define SHEAF_COMPARE_EXCHANGE(name, weak)                                                                           \
  bool name(T& expected, T desired, memory_order success, memory_order failure, memory_scope scope = DefaultScope)   \
      const noexcept {                                                                                               \
    const bool done = __atomic_compare_exchange(within(scope), &expected, &desired, weak, static_cast<int>(success), \
                                                static_cast<int>(detail::read_part(failure)));                       \
    report(expected, done ? desired : expected);                                                                     \
    return done;                                                                                                     \
  }                                                                                                                  \
  bool name(T& expected, T desired, memory_order order = DefaultOrder, memory_scope scope = DefaultScope)            \
      const noexcept {                                                                                               \
    return name(expected, desired, order, order, scope);                                                             \
  }
  SHEAF_COMPARE_EXCHANGE(compare_exchange_weak, true)
  SHEAF_COMPARE_EXCHANGE(compare_exchange_strong, false)
#undef SHEAF_COMPARE_EXCHANGE

  T fetch_add(difference_type operand, memory_order order = DefaultOrder,
              memory_scope scope = DefaultScope) const noexcept {
    if constexpr (std::is_pointer_v<T>) {
      constexpr auto stride = static_cast<std::ptrdiff_t>(sizeof(std::remove_pointer_t<T>));
      return __atomic_fetch_add(within(scope), operand * stride, static_cast<int>(order));
    } else if constexpr (detail::has_fetch_add<T>) {
      return __atomic_fetch_add(within(scope), operand, static_cast<int>(order));
    } else {
      return update([operand](T old) { return old + operand; }, order, scope);
    }
  }

  T fetch_sub(difference_type operand, memory_order order = DefaultOrder,
              memory_scope scope = DefaultScope) const noexcept {
    if constexpr (std::is_integral_v<T>) {
      return __atomic_fetch_sub(within(scope), operand, static_cast<int>(order));
    } else {
      return fetch_add(-operand, order, scope);  // GPUs have an instruction for addition only.
    }
  }

#define SHEAF_FETCH_EXTREME(name, beats)                                                                         \
  T name(T operand, memory_order order = DefaultOrder, memory_scope scope = DefaultScope) const noexcept {       \
    if constexpr (detail::has_fetch_min<T>) {                                                                    \
      return __atomic_##name(within(scope), operand, static_cast<int>(order));                                   \
    } else {                                                                                                     \
      return update([operand](T old) { return operand beats old || old != old ? operand : old; }, order, scope); \
    }                                                                                                            \
  }
  SHEAF_FETCH_EXTREME(fetch_min, <)
  SHEAF_FETCH_EXTREME(fetch_max, >)
#undef SHEAF_FETCH_EXTREME

#define SHEAF_FETCH_BITS(name, op)                                                                         \
  T name(T operand, memory_order order = DefaultOrder, memory_scope scope = DefaultScope) const noexcept { \
    return __atomic_##name(within(scope), operand, static_cast<int>(order));                               \
  }                                                                                                        \
  T operator op## = (T operand) const noexcept { return static_cast<T>(name(operand) op operand); }
  SHEAF_FETCH_BITS(fetch_and, &)
  SHEAF_FETCH_BITS(fetch_or, |)
  SHEAF_FETCH_BITS(fetch_xor, ^)
#undef SHEAF_FETCH_BITS

  operator T() const noexcept { return load(); }
  T operator=(T value) const noexcept {
    store(value);
    return value;
  }

  T operator+=(difference_type operand) const noexcept {
    return static_cast<T>(wrapping(fetch_add(operand)) + wrapping(operand));
  }
  T operator-=(difference_type operand) const noexcept {
    return static_cast<T>(wrapping(fetch_sub(operand)) - wrapping(operand));
  }
  T operator++() const noexcept { return *this += 1; }
  T operator--() const noexcept { return *this -= 1; }
  T operator++(int) const noexcept { return fetch_add(1); }
  T operator--(int) const noexcept { return fetch_sub(1); }

 private:
  // Lets other work-items run if this one is waiting for them. The plug-in finds such places by itself.
  void report([[maybe_unused]] T found, [[maybe_unused]] T left) const noexcept {
#ifndef __SHEAF_PLUGIN__
    std::uint64_t bits[2] = {};
    __builtin_memcpy(&bits[0], &found, sizeof(T));
    __builtin_memcpy(&bits[1], &left, sizeof(T));
    __sheaf_poll(nullptr, object_, bits[0], bits[1], "atomic_ref");
#endif
  }

  T* within(memory_scope scope) const noexcept {
    // No other group sees local memory, whatever scope the program asks for.
    if (Space == access::address_space::local_space && scope > memory_scope::work_group) {
      scope = memory_scope::work_group;
    }
    return static_cast<T*>(__sheaf_atomic_scope(object_, detail::to_scope(scope)));
  }

  template <class Function>
  T update(Function next, memory_order order, memory_scope scope) const noexcept {
    T old = load(memory_order::relaxed, scope);
    while (!compare_exchange_weak(old, next(old), order, memory_order::relaxed, scope)) {
    }
    return old;
  }

  // Atomic arithmetic on signed integers wraps around.
  template <class U>
  static auto wrapping(U value) noexcept {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<std::make_unsigned_t<U>>(value);
    } else {
      return value;
    }
  }

  T* object_;
};

}  // namespace sycl
