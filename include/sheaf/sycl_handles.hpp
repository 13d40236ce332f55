// From the handles of <sheaf/sheaf.h> to SYCL's objects and back. Both stand for the same object, and each keeps it
// alive by itself. A handle that is not valid throws `sycl::exception` with `errc::invalid`.
#pragma once

#include <sheaf/sheaf.h>

#include <sycl/queue.hpp>

namespace sheaf {

SHEAF_API sycl::device to_sycl(SHEAF_KEEP sheaf_device device);
SHEAF_API sycl::context to_sycl(SHEAF_KEEP sheaf_context context);
SHEAF_API sycl::queue to_sycl(SHEAF_KEEP sheaf_queue queue);
SHEAF_API sycl::event to_sycl(SHEAF_KEEP sheaf_event event);

// The caller releases the result.
[[nodiscard]] SHEAF_API sheaf_device acquire_handle(const sycl::device& device);
[[nodiscard]] SHEAF_API sheaf_context acquire_handle(const sycl::context& context);
[[nodiscard]] SHEAF_API sheaf_queue acquire_handle(const sycl::queue& queue);
[[nodiscard]] SHEAF_API sheaf_event acquire_handle(const sycl::event& event);

}  // namespace sheaf
