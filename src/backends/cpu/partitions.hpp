// Parts of the CPU: sets of workers, each kept to its share of the processors. A granule is one worker.
#pragma once

#include <map>
#include <mutex>

#include "backends/api/features.hpp"
#include "backends/cpu/pool.hpp"

namespace sheaf::detail::cpu {

struct Partition final : backend::Partition {
  Partition(unsigned workers, std::vector<unsigned> processors)
      : pool(workers, Pool::Choice::warmest, std::move(processors)) {}

  Pool pool;
};

class Partitions final : public backend::Partitions {
 public:
  explicit Partitions(unsigned workers) : workers_(workers) {}

  std::vector<std::uint32_t> granules() override { return std::vector<std::uint32_t>(workers_, 1); }
  backend::Partition* partition(const std::vector<std::uint32_t>& granules) override;

  void stop_idle() noexcept;

 private:
  const unsigned workers_;
  std::mutex mutex_;
  std::map<std::vector<std::uint32_t>, Partition> parts_;
};

}  // namespace sheaf::detail::cpu
