// Kernels that use another device's memory.
#include "faces/sycl/bridge.hpp"

namespace sycl {
namespace {

void set_peer_access(const device& user, const device& peer, bool is_enabled) {
  if (user == peer) return;
  if (!user.ext_oneapi_can_access_peer(peer)) {
    detail::fail(errc::feature_not_supported, detail::unwrap(user).capabilities().name + " cannot use the memory of " +
                                                  detail::unwrap(peer).capabilities().name);
  }
  detail::guarded(
      [&] { detail::unwrap(user).native().peers()->set_access(*detail::unwrap(peer).native().peers(), is_enabled); });
}

}  // namespace

bool device::ext_oneapi_can_access_peer(const device& peer, ext::oneapi::peer_access how) const {
  if (*this == peer) return true;
  sheaf::detail::backend::Peers* own = impl_->native().peers();
  sheaf::detail::backend::Peers* other = peer.impl_->native().peers();
  if (own == nullptr || other == nullptr || get_platform() != peer.get_platform()) return false;
  return detail::guarded([&] { return own->can_access(*other, how == ext::oneapi::peer_access::atomics_supported); });
}

void device::ext_oneapi_enable_peer_access(const device& peer) const { set_peer_access(*this, peer, true); }

void device::ext_oneapi_disable_peer_access(const device& peer) const { set_peer_access(*this, peer, false); }

}  // namespace sycl
