// Keeps users of virtual memory to the rules that back ends rely on. Each mapping is a region of device memory.
#include <map>
#include <mutex>

#include <sycl/ext/oneapi/virtual_mem/virtual_mem.hpp>

#include "core/memory/regions.hpp"
#include "core/object/per_process.hpp"
#include "core/schedule/waits.hpp"
#include "faces/sycl/aspects.hpp"

namespace sycl::ext::oneapi::experimental {
namespace {

namespace core = sheaf::detail;
using core::backend::VirtualMemory;
using sycl::detail::guarded;
using sycl::detail::unwrap;

struct AddressSpace {
  std::mutex mutex;  // Held from the check of a range to its change.
  std::map<std::uintptr_t, std::size_t> reservations;
  std::map<std::uintptr_t, address_access_mode> modes;  // Each holds up to the next, where anything is mapped.

  void set_mode(std::uintptr_t start, std::size_t bytes, address_access_mode mode) {
    const auto beyond = modes.upper_bound(start + bytes);
    if (beyond != modes.begin()) modes.emplace(start + bytes, std::prev(beyond)->second);
    modes.erase(modes.lower_bound(start), modes.lower_bound(start + bytes));
    modes[start] = mode;
  }
};

void require_valid(bool holds, const char* rule) {
  if (!holds) sycl::detail::fail(errc::invalid, rule);
}

void* pointer_to(std::uintptr_t address) { return reinterpret_cast<void*>(address); }
std::uintptr_t number_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

VirtualMemory& virtual_memory_of(const device& target, const context& owner) {
  require_valid(unwrap(owner).has(unwrap(target)), "the device is not one of the context's");
  sycl::detail::require_aspect(target, aspect::ext_oneapi_virtual_mem);
  return *unwrap(target).native().virtual_memory();
}

VirtualMemory& virtual_memory_of(const context& owner) { return virtual_memory_of(owner.get_devices().front(), owner); }

void require_granules(const context& owner, std::size_t bytes, std::uintptr_t addresses) {
  const std::size_t granule = get_mem_granularity(owner, granularity_mode::minimum);
  require_valid(bytes != 0 && (bytes | addresses) % granule == 0,
                "sizes of virtual memory must be positive, and they and addresses multiples of its granularity");
}

// Those that cover the range, in order.
std::vector<core::Region> mappings_in(const void* start, std::size_t bytes, const context& owner) {
  require_granules(owner, bytes, number_of(start));
  std::vector<core::Region> mappings;
  for (std::uintptr_t next = number_of(start); next - number_of(start) < bytes;) {
    const std::optional<core::Region> found = core::regions().find(pointer_to(next));
    require_valid(found && found->origin == core::Region::Origin::mapped && found->context == &unwrap(owner),
                  "part of the range is not virtual memory that is mapped in this context");
    mappings.push_back(*found);
    next = number_of(found->base) + found->size;
  }
  return mappings;
}

void finish_work_of(const context& owner) {
  guarded([&] {
    for (const core::Point point : unwrap(owner).busy_points()) core::wait_until_complete(point);
  });
}

}  // namespace

std::size_t get_mem_granularity(const device& target, const context& owner, granularity_mode mode) {
  VirtualMemory& memory = virtual_memory_of(target, owner);
  return guarded([&] { return memory.granularity(mode == granularity_mode::recommended); });
}

// Granularities are powers of two, so the largest suits all.
std::size_t get_mem_granularity(const context& owner, granularity_mode mode) {
  std::size_t largest = 1;
  for (const device& member : owner.get_devices())
    largest = std::max(largest, get_mem_granularity(member, owner, mode));
  return largest;
}

std::uintptr_t reserve_virtual_mem(std::uintptr_t start, std::size_t bytes, const context& owner) {
  require_granules(owner, bytes, start);
  return guarded([&] {
    auto& space = core::per_process<AddressSpace>();
    const std::lock_guard lock(space.mutex);
    const std::uintptr_t reserved = number_of(virtual_memory_of(owner).reserve_range(pointer_to(start), bytes));
    space.reservations[reserved] = bytes;
    return reserved;
  });
}

void free_virtual_mem(std::uintptr_t start, std::size_t bytes, const context& owner) {
  auto& space = core::per_process<AddressSpace>();
  const std::lock_guard lock(space.mutex);
  const auto found = space.reservations.find(start);
  require_valid(found != space.reservations.end() && found->second == bytes, "the range is not a whole reservation");
  require_valid(!core::regions().find(pointer_to(start), bytes), "part of the range is still mapped");
  guarded([&] { virtual_memory_of(owner).free_range(pointer_to(start), bytes); });
  space.reservations.erase(found);
  space.modes.erase(space.modes.lower_bound(start), space.modes.lower_bound(start + bytes));
}

void set_access_mode(const void* start, std::size_t bytes, address_access_mode mode, const context& owner) {
  if (mode != address_access_mode::read_write) finish_work_of(owner);
  auto& space = core::per_process<AddressSpace>();
  const std::lock_guard lock(space.mutex);
  guarded([&] {
    for (const core::Region& mapping : mappings_in(start, bytes, owner)) {
      const std::uintptr_t first = std::max(number_of(start), number_of(mapping.base));
      const std::uintptr_t end = std::min(number_of(start) + bytes, number_of(mapping.base) + mapping.size);
      mapping.device->native().virtual_memory()->protect(pointer_to(first), end - first,
                                                         static_cast<VirtualMemory::Access>(mode));
      space.set_mode(first, end - first, mode);
    }
  });
}

address_access_mode get_access_mode(const void* start, std::size_t bytes, const context& owner) {
  auto& space = core::per_process<AddressSpace>();
  const std::lock_guard lock(space.mutex);
  mappings_in(start, bytes, owner);
  const auto first = std::prev(space.modes.upper_bound(number_of(start)));
  const auto is_alike = [&](const auto& each) { return each.second == first->second; };
  require_valid(std::all_of(first, space.modes.lower_bound(number_of(start) + bytes), is_alike),
                "the range has more than one access mode");
  return first->second;
}

void unmap(const void* start, std::size_t bytes, const context& owner) {
  finish_work_of(owner);
  const std::lock_guard lock(core::per_process<AddressSpace>().mutex);
  const std::vector<core::Region> mappings = mappings_in(start, bytes, owner);
  require_valid(mappings.front().base == start &&
                    number_of(mappings.back().base) + mappings.back().size == number_of(start) + bytes,
                "only whole mappings can be unmapped");
  for (const core::Region& mapping : mappings) {
    guarded([&] { mapping.device->native().virtual_memory()->unmap(mapping.base, mapping.size); });
    core::regions().take(mapping.base, mapping.origin, mapping.context);
  }
}

physical_mem::physical_mem(const device& target, const context& owner, std::size_t bytes)
    : context_(owner), device_(target), bytes_(bytes) {
  VirtualMemory& memory = virtual_memory_of(target, owner);
  require_granules(owner, bytes, 0);
  guarded([&] {
    auto block = std::make_unique<VirtualMemory::Block>();
    *block = memory.create_block(bytes);
    impl_.reset(block.release(), [&memory](const VirtualMemory::Block* last) {
      memory.release_block(*last);
      delete last;
    });
  });
}

void* physical_mem::map(std::uintptr_t start, std::size_t bytes, address_access_mode mode, std::size_t offset) const {
  require_valid(impl_ != nullptr, "this SYCL object has been moved from");
  require_granules(context_, bytes, start | offset);
  require_valid(offset <= bytes_ && bytes <= bytes_ - offset, "a mapping reaches outside its physical_mem");

  auto& space = core::per_process<AddressSpace>();
  const std::lock_guard lock(space.mutex);
  const auto next = space.reservations.upper_bound(start);
  require_valid(next != space.reservations.begin() && start + bytes <= std::prev(next)->first + std::prev(next)->second,
                "a mapping must lie within one reservation");
  void* first = pointer_to(start);
  require_valid(!core::regions().find(first, bytes), "part of the range is already mapped");

  VirtualMemory& memory = virtual_memory_of(device_, context_);
  guarded([&] {
    memory.map(first, bytes, *impl_, offset);
    try {
      memory.protect(first, bytes, static_cast<VirtualMemory::Access>(mode));
      space.set_mode(start, bytes, mode);
      core::regions().add(
          {first, bytes, core::MemoryKind::device, core::Region::Origin::mapped, &unwrap(device_), &unwrap(context_)});
    } catch (...) {
      memory.unmap(first, bytes);
      throw;
    }
  });
  return first;
}

}  // namespace sycl::ext::oneapi::experimental
