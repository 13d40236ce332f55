// The C interface's half of <sheaf/sycl_handles.hpp>: from handles to the core's objects and back.
#include <sheaf/sycl_handles.hpp>

#include "faces/c/boundary.hpp"

namespace sheaf::detail {
namespace {

template <class Public>
sheaf_status share_target(Public handle, Object** object) {
  return capi::answer(object, [&]() -> Object* { return capi::target_of(handle).detach(); });
}

template <class Target, class Public>
sheaf_status give_handle(Object* object, Public* handle) {
  return capi::give(handle, [&] {
    if (object == nullptr) throw Error(Fault::invalid, "this SYCL object has been moved from");
    return capi::Held<Target>(static_cast<Target&>(*object));
  });
}

}  // namespace

sheaf_status object_behind(sheaf_device device, Device** object) noexcept {
  return capi::answer(object, [&] { return capi::target_of(device); });
}

sheaf_status object_behind(sheaf_context context, Object** object) noexcept { return share_target(context, object); }

sheaf_status object_behind(sheaf_queue queue, Object** object) noexcept { return share_target(queue, object); }

sheaf_status object_behind(sheaf_event event, Object** object) noexcept { return share_target(event, object); }

sheaf_status handle_for(Device* object, sheaf_device* device) noexcept {
  return capi::give(device, [&] { return object; });
}

sheaf_status handle_for(Object* object, sheaf_context* context) noexcept {
  return give_handle<Context>(object, context);
}

sheaf_status handle_for(Object* object, sheaf_queue* queue) noexcept { return give_handle<Queue>(object, queue); }

// An event that was complete from the start has no object.
sheaf_status handle_for(Object* object, sheaf_event* event) noexcept {
  if (object != nullptr) return give_handle<Event>(object, event);
  return capi::give(event, [] { return capi::Held<Event>(); });
}

}  // namespace sheaf::detail
