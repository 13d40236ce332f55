// From SYCL's objects to CUDA's and back. Sheaf works in each device's primary context, as the CUDA runtime does.
#pragma once

#include <sycl/interop_handle.hpp>
#include <sycl/queue.hpp>

namespace sycl {

namespace detail {

SHEAF_API device device_from_native(int handle, backend expected);
SHEAF_API queue queue_from_native(void* stream, backend expected, const context& owner, const async_handler& handler);

// Holds the later work of one stream back until the other has done what it has been given. Null is the queue's own.
SHEAF_API void order_streams(const queue& object, void* first, void* then);

}  // namespace detail

// A queue's stream lives as long as the queue, and asking for it makes the device's context the thread's current one.
// In an in-order queue, work that is put on the stream keeps its place among the queue's commands, unless one of those
// is still waiting for a host task, a host accessor or another device. `queue::wait` covers such work.
template <backend Backend, class Object>
SHEAF_FLAG_DEPENDENT backend_return_t<Backend, Object> get_native(const Object& object) {
  using native = backend_return_t<Backend, Object>;
  if constexpr (std::is_same_v<Object, queue>) {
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
  return detail::device_from_native(handle, Backend);
}

// An in-order queue on the caller's stream, which has to outlive the queue and its commands.
template <backend Backend>
queue make_queue(const backend_input_t<Backend, queue>& stream, const context& owner,
                 const async_handler& handler = {}) {
  return detail::queue_from_native(stream, Backend, owner, handler);
}

}  // namespace sycl
