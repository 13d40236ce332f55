// From SYCL's objects to a driver's and back. Sheaf works in each device's primary context, as the CUDA runtime does.
// Level Zero's types are in <sycl/ext/oneapi/backend/level_zero.hpp>.
#pragma once

#include <sycl/interop_handle.hpp>
#include <sycl/platform.hpp>
#include <sycl/queue.hpp>

namespace sycl {

namespace detail {

SHEAF_API device device_from_native(int handle, backend expected);
SHEAF_API queue queue_from_native(void* stream, backend expected, const context& owner, const async_handler& handler);

// For a driver whose handles are pointers.
enum class native_handle { platform, device };
SHEAF_API void* native_pointer(const device& object, backend expected, native_handle which);
// The first device that has the handle.
SHEAF_API device device_with_pointer(void* handle, backend expected, native_handle which);
SHEAF_API queue queue_on_stream(void* stream, backend expected, const context& owner, const device& target,
                                const async_handler& handler, const property_list& properties, bool takes_ownership);

// Holds the later work of one stream back until the other has done what it has been given. Null is the queue's own.
SHEAF_API void order_streams(const queue& object, void* first, void* then);

}  // namespace detail

// A queue's stream lives as long as the queue, and asking for it makes the device's context the thread's current one.
// In an in-order queue, work that is put on the stream keeps its place among the queue's commands, unless one of those
// is still waiting for a host task, a host accessor or another device. `queue::wait` covers such work.
template <backend Backend, class Object>
SHEAF_FLAG_DEPENDENT backend_return_t<Backend, Object> get_native(const Object& object) {
  using native = backend_return_t<Backend, Object>;
  if constexpr (Backend == backend::ext_oneapi_level_zero) {
    return detail::native_objects<Backend>::of(object);
  } else if constexpr (std::is_same_v<Object, queue>) {
    return static_cast<native>(detail::native_stream(object, Backend, true));
  } else if constexpr (std::is_same_v<Object, device>) {
    return detail::native_device(object, Backend);
  } else {
    native contexts;
    for (const device& member : object.get_devices()) {
      contexts.push_back(static_cast<typename native::value_type>(detail::native_context(member, Backend)));
    }
    return contexts;
  }
}

template <backend Backend>
device make_device(const backend_input_t<Backend, device>& handle) {
  if constexpr (Backend == backend::ext_oneapi_level_zero) {
    return detail::native_objects<Backend>::make(handle);
  } else {
    return detail::device_from_native(handle, Backend);
  }
}

template <backend Backend>
platform make_platform(const backend_input_t<Backend, platform>& handle) {
  return detail::native_objects<Backend>::make(handle);
}

// An in-order queue on the caller's stream, which has to outlive the queue and its commands.
template <backend Backend>
queue make_queue(const backend_input_t<Backend, queue>& stream, const context& owner,
                 const async_handler& handler = {}) {
  if constexpr (Backend == backend::ext_oneapi_level_zero) {
    return detail::native_objects<Backend>::make(stream, owner, handler);
  } else {
    return detail::queue_from_native(stream, Backend, owner, handler);
  }
}

}  // namespace sycl
