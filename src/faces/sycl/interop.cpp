// Hands out the driver's objects, and takes a user's in. The headers give them their types.
#include <ostream>

#include <sycl/interop.hpp>

#include "core/schedule/submission.hpp"
#include "faces/sycl/bridge.hpp"

namespace sycl {
namespace {

using detail::guarded;
using detail::unwrap;
namespace core = sheaf::detail;

void require_backend(backend actual, backend expected) {
  if (actual != expected)
    detail::fail(errc::backend_mismatch, "the object does not belong to the back end that was named");
}

core::backend::Interop& interop_of(const device& target, backend expected) {
  require_backend(target.get_backend(), expected);
  core::backend::Interop* interop = unwrap(target).native().interop();
  if (interop == nullptr)
    detail::fail(errc::feature_not_supported, "this back end does not give out its driver's objects");
  return *interop;
}

core::backend::Interop& interop_of(core::Queue& source, backend expected) {
  return interop_of(detail::wrap(source.device()), expected);
}

void* shared_stream(core::Queue& source, backend expected, bool enters_context) {
  core::backend::Interop& interop = interop_of(source, expected);
  return guarded([&] {
    void* stream = source.share_lane().stream();
    if (enters_context) interop.enter_context();
    return stream;
  });
}

}  // namespace

std::ostream& operator<<(std::ostream& out, backend which) {
  switch (which) {
#define SHEAF_BACKEND_CASE(name) \
  case backend::name: return out << #name;
    SHEAF_BACKENDS(SHEAF_BACKEND_CASE)
#undef SHEAF_BACKEND_CASE
  }
  return out << "unknown";
}

namespace detail {

void* native_stream(const queue& object, backend expected, bool enters_context) {
  return shared_stream(unwrap(object), expected, enters_context);
}

int native_device(const device& object, backend expected) { return interop_of(object, expected).device_handle(); }

void* native_context(const device& member, backend expected) {
  return guarded([&] { return interop_of(member, expected).enter_context(); });
}

void order_streams(const queue& object, void* first, void* then) {
  core::Queue& source = unwrap(object);
  core::backend::Interop& interop = interop_of(source, object.get_backend());
  guarded([&] {
    source.require_own();
    source.first_timeline().flush();
    void* own = source.first_timeline().lane().stream();
    interop.order_streams(first != nullptr ? first : own, then != nullptr ? then : own);
  });
}

device device_from_native(int handle, backend expected) {
  for (const device& candidate : device::get_devices(info::device_type::gpu)) {
    if (candidate.get_backend() == expected && native_device(candidate, expected) == handle) return candidate;
  }
  fail(errc::invalid,
       "the driver's device " + std::to_string(handle) + " is not among the devices that this program sees");
}

queue queue_from_native(void* stream, backend expected, const context& owner, const async_handler& handler) {
  for (const device& candidate : owner.get_devices()) {
    if (!guarded([&] { return interop_of(candidate, expected).owns_stream(stream); })) continue;
    queue made(owner, candidate, handler, property::queue::in_order{});
    guarded([&] { unwrap(made).share_lane().borrow_stream(stream); });
    return made;
  }
  fail(errc::invalid, "the stream is not in the primary context of any of the context's devices");
}

void* native_pointer(const device& object, backend expected, native_handle which) {
  const core::backend::Handles handles = interop_of(object, expected).handles();
  return which == native_handle::platform ? handles.platform : handles.device;
}

device device_with_pointer(void* handle, backend expected, native_handle which) {
  for (const device& candidate : device::get_devices()) {
    if (candidate.get_backend() == expected && native_pointer(candidate, expected, which) == handle) return candidate;
  }
  fail(errc::invalid, "the driver's handle belongs to none of the devices that this program sees");
}

queue queue_on_stream(void* stream, backend expected, const context& owner, const device& target,
                      const async_handler& handler, const property_list& properties, bool takes_ownership) {
  if (!interop_of(target, expected).owns_stream(stream)) {
    fail(errc::feature_not_supported, "make_queue needs an immediate, in-order command list");
  }
  if (takes_ownership) {
    fail(errc::feature_not_supported, "make_queue cannot take a command list over: pass ownership::keep");
  }
  const property::queue::in_order in_order;
  const bool is_timed = properties.has_property<property::queue::enable_profiling>();
  queue made(owner, target, handler,
             is_timed ? property_list{in_order, property::queue::enable_profiling{}} : property_list{in_order});
  guarded([&] { unwrap(made).share_lane().borrow_stream(stream); });
  return made;
}

}  // namespace detail

interop_handle::interop_handle(detail::internals, const detail::command_group& commands)
    : queue_(detail::to_handle(core::Ref(commands.submission().queue()))) {}

backend interop_handle::get_backend() const noexcept { return get_device().get_backend(); }

device interop_handle::get_device() const { return detail::wrap(detail::object_of<core::Queue>(queue_).device()); }

void* interop_handle::stream(backend expected) const {
  core::Queue& source = detail::object_of<core::Queue>(queue_);
  // An out-of-order queue goes on using its stream while the task runs.
  if (!source.options().is_in_order) {
    core::backend::Interop& interop = interop_of(source, expected);
    if (void* own = guarded([&] { return interop.thread_stream(); })) return own;
  }
  return shared_stream(source, expected, true);
}

void interop_handle::check_memory(backend expected, bool is_unbound) const {
  require_backend(get_backend(), expected);
  if (is_unbound) detail::fail(errc::invalid, "a placeholder accessor was not passed to handler::require");
}

void interop_handle::finish() const {
  core::Queue& source = detail::object_of<core::Queue>(queue_);
  guarded([&] {
    if (core::backend::Interop* interop = source.device().native().interop()) interop->finish_thread_stream();
    source.finish_shared_lane();
  });
}

}  // namespace sycl
