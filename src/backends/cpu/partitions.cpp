#include "backends/cpu/partitions.hpp"

#include <algorithm>

#include "support/threads.hpp"

namespace sheaf::detail::cpu {

backend::Partition* Partitions::partition(const std::vector<std::uint32_t>& granules) {
  const std::vector<unsigned> usable = usable_processors();
  std::vector<unsigned> processors;
  for (const std::size_t granule : granules) {
    // There may be more processors than workers, under a quota, or fewer.
    const std::size_t first = granule * usable.size() / workers_;
    const std::size_t end = std::min(std::max((granule + 1) * usable.size() / workers_, first + 1), usable.size());
    for (std::size_t index = first; index < end; ++index) processors.push_back(usable[index]);
  }
  const std::lock_guard lock(mutex_);
  return &parts_.try_emplace(granules, granules.size(), std::move(processors)).first->second;
}

void Partitions::stop_idle() noexcept {
  const std::lock_guard lock(mutex_);
  for (auto& [granules, part] : parts_) part.pool.stop_idle();
}

}  // namespace sheaf::detail::cpu
