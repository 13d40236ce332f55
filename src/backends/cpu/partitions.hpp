// Parts of the CPU: sets of workers, each kept to its share of the processors. A granule is one worker.
#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "backends/api/extras.hpp"
#include "backends/cpu/lane.hpp"

namespace sheaf::detail::cpu {

class Extras final : public backend::Extras {
 public:
  // `witnesses` is as for a lane.
  Extras(unsigned workers, Pool* witnesses) : workers_(workers), witnesses_(witnesses) {}

  std::optional<std::uint64_t> free_bytes() override;
  std::vector<std::uint32_t> granules() override { return std::vector<std::uint32_t>(workers_, 1); }
  backend::Partition* partition(const std::vector<std::uint32_t>& granules) override;
  backend::Lane* open_lane(backend::LaneObserver& observer, backend::LaneOptions options) override;

  void stop_idle() noexcept;

 private:
  struct Part final : backend::Partition {
    Part(unsigned workers, std::vector<unsigned> processors)
        : pool(workers, Pool::Choice::warmest, std::move(processors)) {}

    Pool pool;
  };

  const unsigned workers_;
  Pool* const witnesses_;
  std::mutex mutex_;
  std::deque<Lane> lanes_;
  std::map<std::vector<std::uint32_t>, Part> parts_;
};

}  // namespace sheaf::detail::cpu
