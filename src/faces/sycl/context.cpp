// Contexts, and the way from a device to its platform and that platform's context.
#include <algorithm>

#include "faces/sycl/bridge.hpp"

namespace sycl {

using detail::guarded;
using detail::unwrap;
using detail::wrap;
namespace core = sheaf::detail;

backend device::get_backend() const noexcept { return detail::backend_of(impl_->platform()); }

platform device::get_platform() const { return wrap(impl_->platform()); }

backend platform::get_backend() const noexcept { return detail::backend_of(*impl_); }

context platform::khr_get_default_context() const {
  return guarded([&] { return wrap(impl_->default_context()); });
}

context platform::ext_oneapi_get_default_context() const { return khr_get_default_context(); }

context::context(detail::internals, detail::array_view<device> devices, const async_handler& handler,
                 const property_list& /*properties*/) {
  if (devices.empty()) detail::fail(errc::invalid, "a context needs at least one device");
  impl_ = guarded([&] {
    std::vector<core::Device*> members;
    for (const device& member : devices) {
      if (member.get_platform() != devices.begin()->get_platform()) {
        detail::fail(errc::invalid, "a context's devices must all be of one platform");
      }
      if (std::ranges::find(members, &unwrap(member)) == members.end()) members.push_back(&unwrap(member));
    }
    return detail::to_handle(core::make<core::Context>(std::move(members), detail::adapt(handler)));
  });
}

backend context::get_backend() const noexcept { return get_platform().get_backend(); }

platform context::get_platform() const { return wrap(unwrap(*this).devices().front()->platform()); }

detail::fixed_array<device> context::list_devices() const {
  return detail::fixed_array<device>(wrap(unwrap(*this).devices()));
}

}  // namespace sycl
