// From SYCL's objects to CUDA's and back. Sheaf works in each device's primary context, as the CUDA runtime does.
#pragma once

#include <sycl/interop_handle.hpp>
#include <sycl/queue.hpp>

namespace sycl {

namespace detail {
SHEAF_API device device_from_cuda(int handle);
SHEAF_API queue queue_from_cuda(CUstream_st* stream, const context& owner, const async_handler& handler);
}  // namespace detail

// A queue's stream lives as long as the queue, and asking for it makes the device's context the thread's current one.
// In an in-order queue, work that is put on the stream keeps its place among the queue's commands, unless one of those
// is still waiting for a host task, a host accessor or another device. `queue::wait` covers such work.
template <backend Backend, class Object>
backend_return_t<Backend, Object> get_native(const Object& object) {
  return detail::cuda_object(object);
}

template <backend Backend>
device make_device(const backend_input_t<Backend, device>& handle) {
  return detail::device_from_cuda(handle);
}

// An in-order queue on the caller's stream, which has to outlive the queue and its commands.
template <backend Backend>
queue make_queue(const backend_input_t<Backend, queue>& stream, const context& owner,
                 const async_handler& handler = {}) {
  return detail::queue_from_cuda(stream, owner, handler);
}

}  // namespace sycl
