// A SYCL queue and a HIP stream as two faces of one queue. HIP's devices are in their platform's default context, so
// pointers from either side work on both. Each wrapper keeps the queue alive, whichever side made it.
#pragma once

#include <hip/hip_runtime_api.h>
#include <sycl/queue.hpp>

namespace sheaf {
namespace detail {

SHEAF_API hipError_t hip_stream_over(Object* queue, hipStream_t* stream) noexcept;
// The caller gets a reference.
SHEAF_API hipError_t queue_under(hipStream_t stream, Object** queue) noexcept;

}  // namespace detail

// A new non-blocking stream, for the caller to destroy. The queue is in order, and in the default context.
inline hipStream_t make_hip_stream(const sycl::queue& queue) {
  hipStream_t stream = nullptr;
  if (detail::hip_stream_over(sycl::detail::internals::of(queue).get(), &stream) != hipSuccess) {
    sycl::detail::fail(sycl::errc::invalid,
                       "a HIP stream needs an in-order queue in the default context of a HIP device");
  }
  return stream;
}

// An in-order queue. Its commands do not wait for the legacy default stream, as the stream's own may.
inline sycl::queue make_sycl_queue(hipStream_t stream) {
  detail::Object* queue = nullptr;
  if (const hipError_t error = detail::queue_under(stream, &queue); error != hipSuccess) {
    sycl::detail::fail(sycl::errc::invalid, hipGetErrorString(error));
  }
  return sycl::detail::internals::make<sycl::queue>(sycl::detail::handle(queue));
}

}  // namespace sheaf
