// SYCL 1.2.1's `atomic` and its free functions, on `atomic_ref`.
#pragma once

#include <sycl/atomic_ref.hpp>
#include <sycl/multi_ptr.hpp>

// The operations that take an operand and return the old value.
#define SHEAF_LEGACY_ATOMIC_UPDATES(X) \
  X(exchange) X(fetch_add) X(fetch_sub) X(fetch_and) X(fetch_or) X(fetch_xor) X(fetch_min) X(fetch_max)

namespace sycl {

template <class T, access::address_space Space = access::address_space::global_space>
class atomic {
 public:
  using value_type = T;

  template <class U, access::decorated Decorated>
  atomic(multi_ptr<U, Space, Decorated> pointer) : object_(reinterpret_cast<T*>(pointer.get())) {
    static_assert(sizeof(U) == sizeof(T), "sycl::atomic needs a pointer to an object of its own size");
  }

  void store(T value, memory_order order = memory_order::relaxed) const { ref().store(value, order); }
  T load(memory_order order = memory_order::relaxed) const { return ref().load(order); }

  bool compare_exchange_strong(T& expected, T desired, memory_order success = memory_order::relaxed,
                               memory_order failure = memory_order::relaxed) const {
    return ref().compare_exchange_strong(expected, desired, success, failure);
  }

#define SHEAF_MEMBER(name) \
  T name(T operand, memory_order order = memory_order::relaxed) const { return ref().name(operand, order); }
  SHEAF_LEGACY_ATOMIC_UPDATES(SHEAF_MEMBER)
#undef SHEAF_MEMBER

 private:
  auto ref() const { return atomic_ref<T, memory_order::relaxed, memory_scope::device, Space>(*object_); }

  T* object_;
};

template <class T, access::address_space Space>
void atomic_store(atomic<T, Space> object, typename atomic<T, Space>::value_type value,
                  memory_order order = memory_order::relaxed) {
  object.store(value, order);
}

template <class T, access::address_space Space>
T atomic_load(atomic<T, Space> object, memory_order order = memory_order::relaxed) {
  return object.load(order);
}

template <class T, access::address_space Space>
bool atomic_compare_exchange_strong(atomic<T, Space> object, T& expected, typename atomic<T, Space>::value_type desired,
                                    memory_order success = memory_order::relaxed,
                                    memory_order failure = memory_order::relaxed) {
  return object.compare_exchange_strong(expected, desired, success, failure);
}

#define SHEAF_FREE_FUNCTION(name)                                                         \
  template <class T, access::address_space Space>                                         \
  T atomic_##name(atomic<T, Space> object, typename atomic<T, Space>::value_type operand, \
                  memory_order order = memory_order::relaxed) {                           \
    return object.name(operand, order);                                                   \
  }
SHEAF_LEGACY_ATOMIC_UPDATES(SHEAF_FREE_FUNCTION)
#undef SHEAF_FREE_FUNCTION

}  // namespace sycl

#undef SHEAF_LEGACY_ATOMIC_UPDATES
