// The numbers that stand for objects in C interfaces.
//
// A handle names a slot, the slot's generation and a type, so one that is stale, of another type or made up finds
// nothing, even when its object's address has been used again. The table owns nothing: a handle is closed before its
// object is deleted. Finding an object takes no lock.
#pragma once

#include <cstdint>

#include "core/object/object.hpp"

namespace sheaf::detail {
namespace handles {

// Each type that has handles takes a number of its own: HIP's are below 32, and the C interface has the rest.
using Type = std::uint8_t;

// The result is at least 2^32.
std::uint64_t open(Object& object, Type type);

// Null unless the handle is open and of this type, and its object is not being destroyed.
Ref<Object> find(std::uint64_t handle, Type type) noexcept;

// Returns whether the handle was open and of this type. Of threads that race to close it, one gets true.
bool close(std::uint64_t handle, Type type) noexcept;

}  // namespace handles

// A member of `T`, which has a `handle_type`: its handle, open until it is closed or the object is deleted.
template <class T>
class Handle {
 public:
  explicit Handle(T& object) : value_(handles::open(object, T::handle_type)) {}
  Handle(const Handle&) = delete;
  ~Handle() { close(); }

  std::uint64_t value() const { return value_; }
  bool close() noexcept { return handles::close(value_, T::handle_type); }

  static Ref<T> find(std::uint64_t value) noexcept {
    return Ref<T>::adopt(static_cast<T*>(handles::find(value, T::handle_type).detach()));
  }

 private:
  const std::uint64_t value_;
};

}  // namespace sheaf::detail
