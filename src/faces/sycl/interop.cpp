// Hands out the driver's objects, and takes a user's in.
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

core::backend::Device& cuda_device(const device& target) {
  require_backend(target.get_backend(), backend::ext_oneapi_cuda);
  return unwrap(target).native();
}

CUctx_st* enter_context(const device& target) {
  return static_cast<CUctx_st*>(guarded([&] { return cuda_device(target).enter_driver_context(); }));
}

CUstream_st* stream_of(core::Queue& source) {
  enter_context(detail::wrap(source.device()));
  return static_cast<CUstream_st*>(guarded([&] { return source.share_lane().stream(); }));
}

}  // namespace

std::ostream& operator<<(std::ostream& out, backend which) {
  switch (which) {
    case backend::ext_sheaf_cpu: return out << "ext_sheaf_cpu";
    case backend::ext_oneapi_cuda: return out << "ext_oneapi_cuda";
    case backend::opencl: return out << "opencl";
    case backend::ext_oneapi_level_zero: return out << "ext_oneapi_level_zero";
    case backend::ext_oneapi_hip: return out << "ext_oneapi_hip";
  }
  return out << "unknown";
}

namespace detail {

CUstream_st* cuda_object(const queue& object) { return stream_of(unwrap(object)); }

int cuda_object(const device& object) { return cuda_device(object).driver_handle(); }

std::vector<CUctx_st*> cuda_object(const context& object) {
  std::vector<CUctx_st*> contexts;
  for (const device& member : object.get_devices()) contexts.push_back(enter_context(member));
  return contexts;
}

device device_from_cuda(int handle) {
  for (const device& candidate : device::get_devices(info::device_type::gpu)) {
    if (candidate.get_backend() == backend::ext_oneapi_cuda && cuda_object(candidate) == handle) return candidate;
  }
  fail(errc::invalid, "CUDA device " + std::to_string(handle) + " is not among the devices that this program sees");
}

queue queue_from_cuda(CUstream_st* stream, const context& owner, const async_handler& handler) {
  for (const device& candidate : owner.get_devices()) {
    if (!guarded([&] { return cuda_device(candidate).owns_stream(stream); })) continue;
    queue made(owner, candidate, handler, property::queue::in_order{});
    guarded([&] { unwrap(made).share_lane().borrow_stream(stream); });
    return made;
  }
  fail(errc::invalid, "the stream is not in the primary context of any of the context's devices");
}

}  // namespace detail

interop_handle::interop_handle(detail::internals, const detail::command_group& commands)
    : queue_(detail::to_handle(core::Ref(commands.submission().queue()))) {}

backend interop_handle::get_backend() const noexcept { return get_device().get_backend(); }

device interop_handle::get_device() const { return detail::wrap(detail::object_of<core::Queue>(queue_).device()); }

CUstream_st* interop_handle::cuda_stream() const { return stream_of(detail::object_of<core::Queue>(queue_)); }

CUctx_st* interop_handle::cuda_context() const { return enter_context(get_device()); }

void interop_handle::check_memory(backend expected, bool is_unbound) const {
  require_backend(get_backend(), expected);
  if (is_unbound) detail::fail(errc::invalid, "a placeholder accessor was not passed to handler::require");
}

void interop_handle::finish() const {
  guarded([&] { detail::object_of<core::Queue>(queue_).finish_shared_lane(); });
}

}  // namespace sycl
