#include "core/memory/regions.hpp"

#include <algorithm>

namespace sheaf::detail {
namespace {

std::uintptr_t disguise(const void* address) { return ~reinterpret_cast<std::uintptr_t>(address); }

}  // namespace

void Regions::add(const Region& region) {
  const std::lock_guard lock(mutex_);
  while (registered_count_ != 0) {
    const auto old = overlapping(region.base, region.size);
    if (old == regions_.end() || old->second.origin != Region::Origin::registered) break;
    regions_.erase(old);
    --registered_count_;
  }
  regions_.emplace(disguise(region.base), region).first->second.base = nullptr;
  if (region.origin == Region::Origin::registered) ++registered_count_;
}

std::optional<Region> Regions::take(const void* base, Region::Origin origin, const Object* context) noexcept {
  const std::lock_guard lock(mutex_);
  const auto found = regions_.find(disguise(base));
  if (found == regions_.end() || found->second.origin != origin || found->second.context != context)
    return std::nullopt;
  const Region region = region_of(*found);
  regions_.erase(found);
  if (origin == Region::Origin::registered) --registered_count_;
  return region;
}

std::optional<Region> Regions::find(const void* address, std::size_t bytes) noexcept {
  const std::lock_guard lock(mutex_);
  const auto found = overlapping(address, bytes);
  if (found == regions_.end()) return std::nullopt;
  return region_of(*found);
}

std::vector<Region> Regions::all() {
  const std::lock_guard lock(mutex_);
  std::vector<Region> listed(regions_.size());
  std::ranges::transform(regions_, listed.begin(), region_of);
  return listed;
}

Region Regions::region_of(const Map::value_type& entry) {
  Region region = entry.second;
  region.base = reinterpret_cast<void*>(~entry.first);
  return region;
}

// An empty range or region counts as one byte.
Regions::Map::iterator Regions::overlapping(const void* address, std::size_t bytes) {
  const auto first = reinterpret_cast<std::uintptr_t>(address);
  const auto nearest = regions_.lower_bound(~(first + std::max<std::size_t>(bytes, 1) - 1));
  if (nearest == regions_.end()) return nearest;
  const std::uintptr_t end = ~nearest->first + std::max<std::size_t>(nearest->second.size, 1);
  return end > first ? nearest : regions_.end();
}

}  // namespace sheaf::detail
