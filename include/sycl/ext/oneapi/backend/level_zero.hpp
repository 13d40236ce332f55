// Level Zero's objects for `get_native`, `make_platform`, `make_device`, `make_queue` and `interop_handle`, with the
// types that DPC++ gives them. A queue's object is always an immediate, in-order command list.
#pragma once

#include <variant>

#include <sycl/interop.hpp>

// What <level_zero/ze_api.h> calls `ze_driver_handle_t` and so on are pointers to these.
struct _ze_driver_handle_t;
struct _ze_device_handle_t;
struct _ze_context_handle_t;
struct _ze_command_queue_handle_t;
struct _ze_command_list_handle_t;

namespace sycl {

namespace ext::oneapi::level_zero {
enum class ownership { transfer, keep };
}

namespace detail {

#define SHEAF_NATIVE_TYPE(Object, ...)                         \
  template <>                                                  \
  struct native_type<backend::ext_oneapi_level_zero, Object> { \
    using type = __VA_ARGS__;                                  \
  };
SHEAF_NATIVE_TYPE(platform, _ze_driver_handle_t*)
SHEAF_NATIVE_TYPE(device, _ze_device_handle_t*)
SHEAF_NATIVE_TYPE(context, _ze_context_handle_t*)
SHEAF_NATIVE_TYPE(queue, std::variant<_ze_command_queue_handle_t*, _ze_command_list_handle_t*>)
#undef SHEAF_NATIVE_TYPE

template <>
struct native_input<backend::ext_oneapi_level_zero, queue> {
  struct type {
    backend_return_t<backend::ext_oneapi_level_zero, queue> NativeHandle;
    device Device;
    ext::oneapi::level_zero::ownership Ownership = ext::oneapi::level_zero::ownership::transfer;
    property_list Properties = {};
  };
};

template <>
struct native_objects<backend::ext_oneapi_level_zero> {
  static constexpr backend own = backend::ext_oneapi_level_zero;

  static backend_return_t<own, queue> as_queue(void* list) { return static_cast<_ze_command_list_handle_t*>(list); }

  static backend_return_t<own, queue> of(const queue& object) { return as_queue(native_stream(object, own, false)); }
  static _ze_device_handle_t* of(const device& object) {
    return static_cast<_ze_device_handle_t*>(native_pointer(object, own, native_handle::device));
  }
  SHEAF_FLAG_DEPENDENT static _ze_driver_handle_t* of(const platform& object) {
    return static_cast<_ze_driver_handle_t*>(
        native_pointer(object.get_devices().front(), own, native_handle::platform));
  }
  SHEAF_FLAG_DEPENDENT static _ze_context_handle_t* of(const context& object) {
    return static_cast<_ze_context_handle_t*>(native_context(object.get_devices().front(), own));
  }

  static device make(_ze_device_handle_t* handle) { return device_with_pointer(handle, own, native_handle::device); }
  static platform make(_ze_driver_handle_t* handle) {
    return device_with_pointer(handle, own, native_handle::platform).get_platform();
  }
  static queue make(const backend_input_t<own, queue>& input, const context& owner, const async_handler& handler) {
    auto* const* list = std::get_if<_ze_command_list_handle_t*>(&input.NativeHandle);
    return queue_on_stream(list != nullptr ? *list : nullptr, own, owner, input.Device, handler, input.Properties,
                           input.Ownership == ext::oneapi::level_zero::ownership::transfer);
  }
};

}  // namespace detail
}  // namespace sycl
