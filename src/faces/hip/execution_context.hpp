// Execution contexts, and the sets of a device's compute units that they and their resources stand for.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "faces/hip/device.hpp"

namespace sheaf::detail::hip {

// Some of a device's granules, in rising order. There is one of each set, and it is never destroyed, so resources and
// descriptors can point at it and own nothing.
struct UnitSet {
  HipDevice* device;
  std::vector<std::uint32_t> granules;

  auto operator<=>(const UnitSet&) const = default;
};

class ExecutionContext final : public Object {
 public:
  static constexpr Rank rank = Rank::queue;
  static constexpr handles::Type handle_type = context_handle;

  // With no units, it is the device's primary context, which has all of its streams.
  ExecutionContext(HipDevice& owner, const UnitSet* part)
      : Object(part != nullptr ? Kind::hipExecutionCtx_t : Kind::internal), device(owner), units(part) {}

  // What the context's streams have been told to wait for, and so its later streams must.
  void add_barrier(Point point);
  Points barrier() const;

  HipDevice& device;
  const UnitSet* const units;
  std::atomic<bool> is_destroyed{false};
  Handle<ExecutionContext> handle{*this};

 private:
  mutable std::mutex mutex_;
  Points barrier_;
};

// Null for no units, or one that is the whole device.
backend::Partition* partition_of(const UnitSet* units);

}  // namespace sheaf::detail::hip
