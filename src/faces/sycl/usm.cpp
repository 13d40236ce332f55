#include <sycl/usm.hpp>

#include <bit>

#include "core/process/root.hpp"
#include "faces/sycl/bridge.hpp"

namespace sycl {
namespace {

using detail::guarded;
using detail::unwrap;
namespace core = sheaf::detail;

void* allocate(std::size_t alignment, std::size_t bytes, usm::alloc kind, core::Context& owner, core::Device& target) {
  if (kind != usm::alloc::host && !owner.has(target)) {
    detail::fail(errc::invalid, "memory cannot be allocated for a device that is not one of the context's");
  }
  if (kind == usm::alloc::shared && !target.capabilities().has_shared_memory) {
    detail::fail(errc::feature_not_supported, target.capabilities().name + " has no shared memory");
  }
  if (bytes == 0 || kind == usm::alloc::unknown || (alignment != 0 && !std::has_single_bit(alignment))) return nullptr;
  guarded([&] { owner.require_own(); });
  try {
    return core::Root::get().allocations().allocate(owner, kind == usm::alloc::host ? *owner.devices().front() : target,
                                                    kind == usm::alloc::host     ? core::MemoryKind::host
                                                    : kind == usm::alloc::device ? core::MemoryKind::device
                                                                                 : core::MemoryKind::shared,
                                                    bytes, alignment);
  } catch (const core::Error& error) {
    core::warn(error.what());  // Null alone would say that the device is full.
    return nullptr;
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

// Memory that came through a fork is the parent's to free, and a destructor may be the caller.
void release(void* address, core::Context& owner) {
  if (address == nullptr || owner.is_inherited()) return;
  if (core::checker) core::checker->freeing_unordered(address, owner);
  guarded([&] { core::Root::get().allocations().free(address, owner); });
}

std::optional<core::AllocationInfo> find(const void* address, const context& owner) {
  const auto found = guarded([&] { return core::Root::get().allocations().find(address); });
  return found && found->context == &unwrap(owner) ? found : std::nullopt;
}

}  // namespace

void* detail::usm_allocate(std::size_t alignment, std::size_t bytes, usm::alloc kind, const context& owner,
                           const device* target) {
  return allocate(alignment, bytes, kind, unwrap(owner),
                  target != nullptr ? unwrap(*target) : *unwrap(owner).devices().front());
}

void* detail::usm_allocate(std::size_t alignment, std::size_t bytes, usm::alloc kind, const queue& owner) {
  return allocate(alignment, bytes, kind, unwrap(owner).context(), unwrap(owner).device());
}

void free(void* address, const context& owner) { release(address, unwrap(owner)); }

void free(void* address, const queue& owner) { release(address, unwrap(owner).context()); }

usm::alloc get_pointer_type(const void* address, const context& owner) {
  const auto found = find(address, owner);
  if (!found) return usm::alloc::unknown;
  if (found->kind == core::MemoryKind::host) return usm::alloc::host;
  return found->kind == core::MemoryKind::device ? usm::alloc::device : usm::alloc::shared;
}

device get_pointer_device(const void* address, const context& owner) {
  const auto found = find(address, owner);
  if (!found) detail::fail(errc::invalid, "the pointer is not in an allocation of this context");
  return detail::wrap(*found->device);
}

}  // namespace sycl
