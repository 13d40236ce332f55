// From the handles of <sheaf/sheaf.h> to SYCL's objects and back. Both stand for the same object, and each keeps it
// alive by itself. A handle that is not valid throws `sycl::exception` with `errc::invalid`.
#pragma once

#include <sheaf/sheaf.h>

#include <sycl/queue.hpp>

namespace sheaf {
namespace detail {

// The runtime's object behind a handle, with a reference for the caller, and a new handle for such an object.
SHEAF_API sheaf_status object_behind(SHEAF_KEEP sheaf_device device, Device** object) noexcept;
SHEAF_API sheaf_status object_behind(SHEAF_KEEP sheaf_context context, Object** object) noexcept;
SHEAF_API sheaf_status object_behind(SHEAF_KEEP sheaf_queue queue, Object** object) noexcept;
SHEAF_API sheaf_status object_behind(SHEAF_KEEP sheaf_event event, Object** object) noexcept;
SHEAF_API sheaf_status handle_for(Device* object, sheaf_device* device) noexcept;
SHEAF_API sheaf_status handle_for(Object* object, sheaf_context* context) noexcept;
SHEAF_API sheaf_status handle_for(Object* object, sheaf_queue* queue) noexcept;
SHEAF_API sheaf_status handle_for(Object* object, sheaf_event* event) noexcept;

inline void throw_if_failed(sheaf_status status) {
  if (status == SHEAF_OK) return;
  if (status == SHEAF_ERROR_OUT_OF_MEMORY) sycl::detail::fail(sycl::errc::memory_allocation, sheaf_last_error());
  sycl::detail::fail(status == SHEAF_ERROR_PROCESS ? sycl::errc::runtime : sycl::errc::invalid, sheaf_last_error());
}

template <class SyclClass, class Handle>
SyclClass share_with_sycl(Handle handle) {
  Object* object = nullptr;
  throw_if_failed(object_behind(handle, &object));
  return sycl::detail::internals::make<SyclClass>(sycl::detail::handle(object));
}

template <class Handle, class Target>
Handle share_with_c(Target* object) {
  Handle handle = nullptr;
  throw_if_failed(handle_for(object, &handle));
  return handle;
}

}  // namespace detail

inline sycl::device to_sycl(SHEAF_KEEP sheaf_device device) {
  detail::Device* object = nullptr;
  detail::throw_if_failed(detail::object_behind(device, &object));
  return sycl::detail::internals::make<sycl::device>(*object);
}
inline sycl::context to_sycl(SHEAF_KEEP sheaf_context context) {
  return detail::share_with_sycl<sycl::context>(context);
}
inline sycl::queue to_sycl(SHEAF_KEEP sheaf_queue queue) { return detail::share_with_sycl<sycl::queue>(queue); }
inline sycl::event to_sycl(SHEAF_KEEP sheaf_event event) { return detail::share_with_sycl<sycl::event>(event); }

// The caller releases the result.
[[nodiscard]] inline sheaf_device acquire_handle(const sycl::device& device) {
  return detail::share_with_c<sheaf_device>(sycl::detail::internals::of(device));
}
[[nodiscard]] inline sheaf_context acquire_handle(const sycl::context& context) {
  return detail::share_with_c<sheaf_context>(sycl::detail::internals::of(context).get());
}
[[nodiscard]] inline sheaf_queue acquire_handle(const sycl::queue& queue) {
  return detail::share_with_c<sheaf_queue>(sycl::detail::internals::of(queue).get());
}
[[nodiscard]] inline sheaf_event acquire_handle(const sycl::event& event) {
  return detail::share_with_c<sheaf_event>(sycl::detail::internals::of(event).get());
}

}  // namespace sheaf
