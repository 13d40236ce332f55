#include "backends/cuda/features.hpp"

namespace sheaf::detail::cuda {
namespace {

ContextLimit native_limit(backend::Limit which) {
  if (which == backend::Limit::stack) return ContextLimit::stack;
  return which == backend::Limit::heap ? ContextLimit::heap : ContextLimit::print_buffer;
}

}  // namespace

void* Features::enter_context() {
  Gpu::Call call(gpu_);
  call.require();
  call.leave_current();
  return gpu_.context();
}

bool Features::owns_stream(void* stream) {
  const Gpu::Call call(gpu_);
  call.require();
  ContextHandle owner = nullptr;
  return driver.stream_context(static_cast<StreamHandle>(stream), &owner) == success && owner == gpu_.context();
}

void Features::order_streams(void* first, void* then) {
  const Gpu::Call call(gpu_);
  call.require();
  EventHandle event = nullptr;
  check(driver.event_create(&event, event_untimed), "create an event");
  Result result = driver.event_record(event, static_cast<StreamHandle>(first));
  if (result == success) result = driver.stream_wait(static_cast<StreamHandle>(then), event, 0);
  driver.event_destroy(event);
  check(result, "order two streams");
}

void* Features::pin(void* address, std::size_t bytes) {
  const Gpu::Call call(gpu_);
  call.require();
  const Result result = driver.pin(address, bytes, host_portable_and_mapped);
  if (result == out_of_memory || is_kernel_fault(result)) raise(result, "pin memory");
  if (result != success) throw Error(Fault::invalid, "CUDA could not pin the memory: " + describe(result));
  Address on_device = 0;
  if (driver.pinned_address(&on_device, address, 0) != success) driver.unpin(address);
  return reinterpret_cast<void*>(on_device);
}

void Features::unpin(void* address) noexcept {
  if (const Gpu::Call call(gpu_); call) driver.unpin(address);
}

std::size_t Features::limit(backend::Limit which) {
  const Gpu::Call call(gpu_);
  call.require();
  std::size_t bytes = 0;
  check(driver.context_limit(&bytes, native_limit(which)), "read a limit");
  return bytes;
}

void Features::set_limit(backend::Limit which, std::size_t bytes) {
  const Gpu::Call call(gpu_);
  call.require();
  const Result result = driver.context_set_limit(native_limit(which), bytes);
  if (result == invalid_value) {
    throw Error(Fault::invalid,
                "CUDA refused the limit: it is too high, or a kernel that depends on it has already run");
  }
  check(result, "set a limit");
}

bool Features::can_access(Peers& other, bool with_atomics) {
  const int peer = static_cast<Features&>(other).gpu_.handle();
  const Gpu::Call call(gpu_);
  call.require();
  int can = 0;
  check(driver.can_access_peer(&can, gpu_.handle(), peer), "describe two devices");
  if (can != 0 && with_atomics) {
    check(driver.peer_attribute(&can, peer_atomics, gpu_.handle(), peer), "describe two devices");
  }
  return can != 0;
}

void Features::set_access(Peers& other, bool is_enabled) {
  constexpr Result already_enabled = 704;
  constexpr Result not_enabled = 705;
  Gpu& peer = static_cast<Features&>(other).gpu_;
  Gpu::Call{peer}.require();  // It starts the peer's context.
  const Gpu::Call call(gpu_);
  call.require();
  const Result result = is_enabled ? driver.enable_peer(peer.context(), 0) : driver.disable_peer(peer.context());
  if (result == already_enabled) throw Error(Fault::invalid, "access to the peer is already enabled");
  if (result == not_enabled) throw Error(Fault::invalid, "access to the peer is not enabled");
  check(result, "change the access to a peer");
}

}  // namespace sheaf::detail::cuda
