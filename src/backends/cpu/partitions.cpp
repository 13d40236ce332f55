#include "backends/cpu/partitions.hpp"

#include <algorithm>
#include <fstream>
#include <limits>

#include "support/threads.hpp"

namespace sheaf::detail::cpu {

std::optional<std::uint64_t> Extras::free_bytes() {
  std::ifstream file("/proc/meminfo");
  std::uint64_t kibibytes = 0;
  for (std::string name; file >> name >> kibibytes; file.ignore(std::numeric_limits<std::streamsize>::max(), '\n')) {
    if (name == "MemAvailable:") return kibibytes * 1024;
  }
  return std::nullopt;
}

backend::Partition* Extras::partition(const std::vector<std::uint32_t>& granules) {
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

backend::Lane* Extras::open_lane(backend::LaneObserver& observer, backend::LaneOptions options) {
  if (options.partition == nullptr) return nullptr;
  const std::lock_guard lock(mutex_);
  return &lanes_.emplace_back(static_cast<Part*>(options.partition)->pool, witnesses_, observer);
}

void Extras::stop_idle() noexcept {
  const std::lock_guard lock(mutex_);
  for (auto& [granules, part] : parts_) part.pool.stop_idle();
}

}  // namespace sheaf::detail::cpu
