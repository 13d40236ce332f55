// Between SYCL's classes and the core's: handles one way, errors the other.
#pragma once

#include <algorithm>
#include <new>
#include <span>

#include <sycl/context.hpp>
#include <sycl/event.hpp>
#include <sycl/exception.hpp>
#include <sycl/queue.hpp>

#include "core/process/platform.hpp"
#include "core/schedule/event.hpp"
#include "core/schedule/queue.hpp"
#include "support/error.hpp"

namespace sycl::detail {

namespace core = sheaf::detail;

// Throws `errc::invalid` for a handle that has been moved from.
template <class T>
T& object_of(const handle& held) {
  if (held.get() == nullptr) fail(errc::invalid, "this SYCL object has been moved from");
  return static_cast<T&>(*held.get());
}

inline core::Device& unwrap(const device& held) { return *internals::of(held); }
inline core::Platform& unwrap(const platform& held) { return *internals::of(held); }
inline core::Context& unwrap(const context& held) { return object_of<core::Context>(internals::of(held)); }
inline core::Queue& unwrap(const queue& held) { return object_of<core::Queue>(internals::of(held)); }
// Null for an event that was complete from the start.
inline core::Event* unwrap(const event& held) { return static_cast<core::Event*>(internals::of(held).get()); }

template <class T>
handle to_handle(core::Ref<T> object) {
  return handle(object.detach());
}

inline device wrap(core::Device& object) { return internals::make<device>(object); }
inline platform wrap(core::Platform& object) { return internals::make<platform>(object); }
inline context wrap(core::Context& object) { return internals::make<context>(to_handle(core::Ref(object))); }

std::vector<device> wrap(const std::vector<core::Device*>& devices);
backend backend_of(const core::Platform& platform) noexcept;

template <class T>
bool contains(const std::vector<T>& values, const T& wanted) {
  return std::ranges::find(values, wanted) != values.end();
}

// As in "{4, 8}".
std::string spelt(std::span<const std::size_t> sizes);

exception translate(const core::Error& error);

// Runs code of the core, and turns its errors into SYCL's. No code of the user's that may throw runs inside.
template <class Action>
decltype(auto) guarded(Action&& action) {
  try {
    return action();
  } catch (const core::Error& error) {
    if (error.fault() == core::Fault::shut_down) core::linger_at_exit();
    throw translate(error);
  } catch (const std::bad_alloc&) {
    fail(errc::memory_allocation, "the host is out of memory");
  }
}

// Null for an empty handler.
core::ErrorHandler adapt(const async_handler& handler);

// Passes the sink's errors to its handler. With no handler, it reports them and ends the program, as SYCL says.
void deliver_errors(core::ErrorSink& sink);

}  // namespace sycl::detail

// Defines `Class::function<info::Space::Name>` for a row of a table in <sycl/info.hpp>, given its primary template.
#define SHEAF_INSTANTIATE_INFO(Class, function, Space, Name, ...)                                           \
  template SHEAF_API detail::crossing_t<info::Space::Name::return_type> Class::function<info::Space::Name>( \
      __VA_ARGS__) const;
