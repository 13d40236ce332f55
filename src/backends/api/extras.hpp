// What a back end may offer beyond the seam in backend.hpp, under the same rules. Every default is correct for a
// device that has no such thing.
#pragma once

#include <array>
#include <span>

#include "backends/api/backend.hpp"

namespace sheaf::detail::backend {

// Facts that programs tune themselves by. Zero is unknown.
struct DeviceDetails {
  std::array<char, 16> uuid{};
  int generation_major = 0;
  int generation_minor = 0;
  int registers_per_unit = 0;
  int items_per_unit = 0;  // Work-items that a compute unit holds at once.
  int groups_per_unit = 1;
  int local_bytes_per_unit = 0;
  int clock_khz = 0;
  int memory_clock_khz = 0;
  int memory_bus_bits = 0;
  int copy_engines = 0;
  int pci_domain = 0;
  int pci_bus = 0;
  int pci_device = 0;
  bool has_priorities = false;
};

struct FunctionDetails {
  int registers = 0;
  int private_bytes = 0;  // For each work-item.
};

// Some of a device's compute units. The device owns it, and never destroys it.
class Partition {
 protected:
  ~Partition() = default;
};

// Operations that a device has prepared as a whole. It is destroyed when no work uses it, maybe after `Device::close`.
class Batch {
 public:
  virtual ~Batch() = default;
};

struct BatchItem {
  const Operation* operation;
  std::vector<std::size_t> after;  // Earlier items.
};

class Extras {
 public:
  virtual DeviceDetails details() { return {}; }
  virtual FunctionDetails details_of(const Function& /*function*/) { return {}; }
  // How many work-groups of this size one compute unit holds at once. The size is one that the function allows.
  virtual int resident_groups(const Function& /*function*/, int /*size*/, std::size_t /*local_bytes*/) { return 1; }
  virtual std::optional<std::uint64_t> free_bytes() { return std::nullopt; }
  // At most 0, which is the lowest.
  virtual int highest_priority() { return 0; }

  // Lets the device reach memory of the host's, and returns the address that it has there. Null if it cannot.
  virtual void* pin(void* /*address*/, std::size_t /*bytes*/) { return nullptr; }
  // No work uses the memory any more.
  virtual void unpin(void* /*address*/) noexcept {}

  // The compute units in each of the smallest parts that the device can be cut into. Only the last may differ from
  // the rest. It is empty if the device cannot be cut.
  virtual std::vector<std::uint32_t> granules() { return {}; }
  // The partition that has these granules, which are in rising order. The same ones give the same partition.
  virtual Partition* partition(const std::vector<std::uint32_t>& /*granules*/) { return nullptr; }
  // As `Device::open_lane`. Null if such a lane would be like any other.
  virtual Lane* open_lane(LaneObserver& /*observer*/, LaneOptions /*options*/) { return nullptr; }

  virtual bool can_batch(const Operation& /*operation*/) { return false; }
  // The operations, which `can_batch` has accepted, outlive the batch. It runs in lanes of the partition.
  virtual std::unique_ptr<Batch> make_batch(std::span<const BatchItem> /*items*/, Partition* /*partition*/) {
    return nullptr;
  }

 protected:
  ~Extras() = default;
};

}  // namespace sheaf::detail::backend
