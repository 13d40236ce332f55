// The driver's objects behind SYCL's, and the handle through which a host task gets them.
#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include <sycl/access.hpp>
#include <sycl/context.hpp>
#include <sycl/detail/command_group.hpp>

// What <cuda.h> calls `CUstream` and `CUcontext` are pointers to these.
struct CUstream_st;
struct CUctx_st;

namespace sycl {

class queue;

namespace detail {

template <backend Backend, class Object>
struct native_type {};
template <backend Backend, class Object>
struct native_input : native_type<Backend, Object> {};
template <>
struct native_type<backend::ext_oneapi_cuda, queue> {
  using type = CUstream_st*;
};
template <>
struct native_type<backend::ext_oneapi_cuda, device> {
  using type = int;
};
template <>
struct native_type<backend::ext_oneapi_cuda, context> {
  using type = std::vector<CUctx_st*>;
};

// Each throws `errc::backend_mismatch` if the object is of another back end. Those that give a context, or are told to
// enter it, make it the thread's current one.
SHEAF_API void* native_stream(const queue& object, backend expected, bool enters_context);
SHEAF_API int native_device(const device& object, backend expected);
SHEAF_API void* native_context(const device& member, backend expected);

// How a back end's objects are got, where that is not as for CUDA. Its own header has the specialisation.
template <backend Backend>
struct native_objects;

}  // namespace detail

template <backend Backend, class Object>
using backend_input_t = typename detail::native_input<Backend, Object>::type;
template <backend Backend, class Object>
using backend_return_t = typename detail::native_type<Backend, Object>::type;

template <backend Backend>
class backend_traits {
 public:
  template <class Object>
  using input_type = backend_input_t<Backend, Object>;
  template <class Object>
  using return_type = backend_return_t<Backend, Object>;
};

// The task's command is complete when the task has returned and the work that it put on the queue's stream has ended.
class SHEAF_API interop_handle {
 public:
  backend get_backend() const noexcept;

  // This makes the device's context the thread's current one.
  template <backend Backend>
  backend_return_t<Backend, queue> get_native_queue() const {
    if constexpr (Backend == backend::ext_oneapi_level_zero) {
      return detail::native_objects<Backend>::as_queue(stream(Backend));
    } else {
      return static_cast<backend_return_t<Backend, queue>>(stream(Backend));
    }
  }
  template <backend Backend>
  backend_return_t<Backend, device> get_native_device() const {
    if constexpr (Backend == backend::ext_oneapi_level_zero) {
      return detail::native_objects<Backend>::of(get_device());
    } else {
      return detail::native_device(get_device(), Backend);
    }
  }
  template <backend Backend>
  auto get_native_context() const {
    using native = backend_return_t<Backend, context>;
    void* handle = detail::native_context(get_device(), Backend);
    if constexpr (std::is_pointer_v<native>) {
      return static_cast<native>(handle);
    } else {
      return static_cast<typename native::value_type>(handle);
    }
  }

  // The start of the accessor's buffer on the device: a `CUdeviceptr`, or elsewhere a pointer.
  template <backend Backend, class T, int Dimensions, access_mode Mode, access::placeholder Holder>
  auto get_native_mem(const accessor<T, Dimensions, Mode, target::device, Holder>& source) const {
    // A placeholder that the task holds on the heap has not been given its address.
    auto bound = source;
    detail::accessor_core& core = detail::internals::of(bound);
    if (core.is_placeholder()) core.host_address = detail::find_in_host_task(core);
    check_memory(Backend, core.is_placeholder() && core.host_address == nullptr);
    auto* start = bound.template get_multi_ptr<access::decorated::no>().get();
    if constexpr (Backend == backend::ext_oneapi_cuda) {
      return static_cast<unsigned long long>(reinterpret_cast<std::uintptr_t>(start));
    } else {
      static_assert(Backend == backend::ext_sheaf_cpu || Backend == backend::ext_oneapi_level_zero,
                    "only the CPU, CUDA and Level Zero back ends give their native memory");
      return start;
    }
  }

 private:
  friend class handler;
  friend struct detail::internals;
  interop_handle(detail::internals, const detail::command_group& commands);

  device get_device() const;
  void* stream(backend expected) const;
  void check_memory(backend expected, bool is_unbound) const;
  void finish() const;

  detail::handle queue_;
};

}  // namespace sycl
