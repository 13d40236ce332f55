#include "faces/sycl/bridge.hpp"

namespace sheaf::detail {

void retain(Object& object) noexcept { object.retain(); }

void release(Object& object) noexcept { object.release(); }

}  // namespace sheaf::detail

namespace sycl::detail {
namespace {

errc code_of(core::Fault fault) {
  switch (fault) {
    case core::Fault::invalid: return errc::invalid;
    case core::Fault::unsupported: return errc::feature_not_supported;
    case core::Fault::out_of_memory:
    case core::Fault::local_memory: return errc::memory_allocation;
    case core::Fault::launch_shape: return errc::nd_range;
    case core::Fault::kernel_argument: return errc::kernel_argument;
    case core::Fault::kernel_not_supported: return errc::kernel_not_supported;
    case core::Fault::build: return errc::build;
    default: return errc::runtime;
  }
}

// A host task's own exceptions stay as they are.
exception_list translate(core::Errors errors) {
  for (std::exception_ptr& error : errors) {
    try {
      std::rethrow_exception(error);
    } catch (const core::Error& ours) {
      error = std::make_exception_ptr(detail::translate(ours));
    } catch (...) {
      continue;
    }
  }
  return exception_list(errors);
}

}  // namespace

std::vector<device> wrap(const std::vector<core::Device*>& devices) {
  std::vector<device> wrapped;
  wrapped.reserve(devices.size());
  for (core::Device* object : devices) wrapped.push_back(wrap(*object));
  return wrapped;
}

backend backend_of(const core::Platform& platform) noexcept { return platform.backend().sycl_name; }

std::string spelt(std::span<const std::size_t> sizes) {
  std::string text;
  for (const std::size_t size : sizes) text += (text.empty() ? "{" : ", ") + std::to_string(size);
  return text + "}";
}

exception translate(const core::Error& error) { return {code_of(error.fault()), error.what()}; }

core::ErrorHandler adapt(const async_handler& handler) {
  if (!handler) return nullptr;
  return std::make_shared<const std::function<void(core::Errors)>>(
      [handler](core::Errors errors) { handler(translate(std::move(errors))); });
}

void deliver_errors(core::ErrorSink& sink) {
  core::Errors errors = guarded([&] {
    sink.require_own();
    return sink.take();
  });
  if (errors.empty()) return;
  if (sink.handler()) return (*sink.handler())(std::move(errors));
  for (const std::exception_ptr& error : errors) {
    core::warn("asynchronous error, and no async_handler to take it: " + core::message_of(error));
  }
  std::terminate();
}

}  // namespace sycl::detail
