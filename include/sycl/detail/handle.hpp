// Reference semantics, for every class that stands for an object of the runtime.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>

#include <sheaf/detail/export.hpp>

namespace sheaf::detail {

class Object;

SHEAF_API void retain(Object& object) noexcept;
SHEAF_API void release(Object& object) noexcept;

}  // namespace sheaf::detail

namespace sycl::detail {

// The way into the private parts of the public classes, for the library and for each other.
struct internals {
  template <class T>
  static auto& of(T& object) {
    return object.impl_;
  }

  template <class T, class... Arguments>
  static T make(Arguments&&... arguments) {
    return T(internals{}, std::forward<Arguments>(arguments)...);
  }
};

// A number that no other call gives, for objects that have nothing else to tell them apart.
SHEAF_API std::uint64_t new_identity() noexcept;

// One counted reference, or none.
class handle {
 public:
  handle() = default;
  // Takes over the caller's reference.
  explicit handle(sheaf::detail::Object* object) noexcept : object_(object) {}
  handle(const handle& other) noexcept : object_(other.object_) {
    if (object_ != nullptr) sheaf::detail::retain(*object_);
  }
  handle(handle&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  handle& operator=(handle other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~handle() {
    if (object_ != nullptr) sheaf::detail::release(*object_);
  }

  sheaf::detail::Object* get() const { return object_; }

  friend bool operator==(const handle& one, const handle& other) { return one.object_ == other.object_; }

 private:
  sheaf::detail::Object* object_ = nullptr;
};

// Two objects are equal if their `impl_` members are.
template <class Derived>
struct shared_identity {
  friend bool operator==(const Derived& one, const Derived& other) {
    return internals::of(one) == internals::of(other);
  }
  friend bool operator!=(const Derived& one, const Derived& other) { return !(one == other); }
};

inline std::size_t hash_of(const void* impl) { return std::hash<const void*>{}(impl); }
inline std::size_t hash_of(const handle& impl) { return hash_of(impl.get()); }

template <class T>
struct identity_hash {
  std::size_t operator()(const T& object) const { return hash_of(internals::of(object)); }
};

}  // namespace sycl::detail
