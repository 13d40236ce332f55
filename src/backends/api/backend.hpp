// The seam between the core and a kind of device.
//
// A back end owns no core object and calls no user code on the host, but for kernels on a CPU. Calls may come from
// any thread, at the same time unless a contract says otherwise. A call that fails throws `Error` or std::bad_alloc
// and leaves nothing behind. Devices and lanes are never destroyed: `Device::close` releases what they hold.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include <sycl/backend.hpp>

#include "backends/api/capabilities.hpp"
#include "backends/api/features.hpp"
#include "backends/api/lane.hpp"
#include "backends/api/module.hpp"

namespace sheaf::detail::backend {

enum class MemoryKind : std::uint8_t { device, host, shared };
inline constexpr std::size_t memory_kind_count = 3;

// Every allocation has at least this alignment.
inline constexpr std::size_t base_alignment = 256;

class Device {
 public:
  virtual ~Device() = default;

  virtual const Capabilities& capabilities() const = 0;

  // Returns null if there is no room. `alignment` is a power of two, at least `base_alignment`.
  virtual void* allocate(MemoryKind kind, std::size_t bytes, std::size_t alignment) = 0;
  // No work uses the block any more. Unless the device `uses_host_memory`, this may wait for all its other work.
  virtual void free(MemoryKind kind, void* block, std::size_t bytes) noexcept = 0;
  // Copies to device memory that no work uses yet, and returns when that is done.
  virtual void write(void* destination, const void* source, std::size_t bytes) = 0;
  virtual std::optional<std::uint64_t> free_bytes() { return std::nullopt; }

  virtual std::unique_ptr<Module> load(const ModuleSource& source) = 0;

  // The device owns the lane.
  virtual Lane& open_lane(LaneObserver& observer, LaneOptions options) = 0;
  // At most 0, which is the lowest.
  virtual int highest_priority() { return 0; }
  // Whether the driver would hold whoever enqueues this copy or fill until the lane's earlier work has ended.
  virtual bool issuing_blocks(const Operation& /*operation*/) noexcept { return false; }

  // Each is null if the device lacks the feature.
  virtual Interop* interop() { return nullptr; }
  virtual Batches* batches() { return nullptr; }
  virtual Partitions* partitions() { return nullptr; }
  virtual Pinning* pinning() { return nullptr; }
  virtual Limits* limits() { return nullptr; }
  virtual Peers* peers() { return nullptr; }
  virtual VirtualMemory* virtual_memory() { return nullptr; }

  // The process is exiting. A device with a driver lets its work end, releases all that it holds but for memory that
  // the host can still read, and never calls the driver again: from then on calls that need it throw
  // `Fault::shut_down`. A CPU stops its idle threads, and starts them again if there is more to do.
  virtual void close() noexcept = 0;
};

// One row of the table of back ends.
struct Backend {
  const char* name;           // As in SHEAF_DEVICE.
  const char* platform_name;  // As users see it.
  const char* remedy;         // How to get it, where it is absent.
  // It may have GPUs, is closed early in `exit`, and does not survive a fork. Only the host's own back end has none.
  bool has_driver;
  // Finds the devices, at least one, or throws an `Error` that says why there is none.
  std::vector<std::unique_ptr<Device>> (*start)();
  sycl::backend sycl_name{};
  // What else stands for it in ONEAPI_DEVICE_SELECTOR: a back end, or "backend:devices".
  std::vector<std::string_view> selector_names{};
  // For a back end that is listed after the host's because it is slow to start: whether starting it may find a GPU.
  bool (*may_have_gpu)() = nullptr;
  // For one whose kernels run on the process's threads: whether the calling thread is running one.
  bool (*is_in_kernel)() = nullptr;
  // An earlier back end that may drive the same devices. One that programs see there, by its UUID, is hidden here.
  std::string_view yields_to{};
};

// The back ends that are built in, the preferred ones first.
std::vector<Backend> built_in_backends();

}  // namespace sheaf::detail::backend
