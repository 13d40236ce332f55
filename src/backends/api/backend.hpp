// The seam between the core and a kind of device.
//
// A back end owns no core object and calls no user code on the host, but for kernels on a CPU. Calls may come from
// any thread, at the same time unless a contract says otherwise. A call that fails throws `Error` or std::bad_alloc
// and leaves nothing behind. Devices and lanes are never destroyed: `Device::close` releases what they hold.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/api/operation.hpp"

namespace sheaf::detail::backend {

enum class MemoryKind : std::uint8_t { device, host, shared };
inline constexpr std::size_t memory_kind_count = 3;

// Every allocation has at least this alignment.
inline constexpr std::size_t base_alignment = 256;

struct Capabilities {
  std::string name;
  std::string vendor;
  std::string driver_version;
  std::string architecture;
  std::uint32_t vendor_id = 0;
  bool is_gpu = false;
  bool uses_host_memory = false;  // Kernels work on the host's memory in place, so buffers need no copies.
  bool runs_spans = false;        // Kernels are the host's code, run by `cpu::run_units`.
  bool joins_lanes = false;       // `Lane::wait_for` works. Without it, lanes report with no `Lane::watch`.
  bool has_shared_memory = true;
  bool corrects_errors = false;
  std::optional<image_format> code_format;  // What it runs, unless that is the host's code.
  std::uint32_t compute_units = 1;
  std::uint32_t clock_mhz = 0;
  std::uint32_t max_group_size = 1024;
  std::uint32_t max_local[3] = {1024, 1024, 1024};
  std::uint64_t max_groups[3] = {UINT64_MAX, UINT64_MAX, UINT64_MAX};
  std::uint64_t local_memory_bytes = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t cache_bytes = 0;
  std::uint32_t cache_line_bytes = 64;
  std::uint32_t vector_bytes = 4;
  std::size_t max_closure_bytes = SIZE_MAX;
};

// A kernel that is ready to launch on one device. It lives as long as its module.
class Function {
 public:
  Function(const kernel_record& kernel, std::uint32_t group_size, std::uint64_t local_bytes)
      : record(kernel), max_group_size(group_size), max_local_bytes(local_bytes) {}
  Function(const Function&) = delete;
  virtual ~Function() = default;

  const kernel_record& record;
  const std::uint32_t max_group_size;
  const std::uint64_t max_local_bytes;  // What a launch may ask for, beside the kernel's fixed local memory.
};

// One translation unit's kernels on one device. The core makes one call at a time, and destroys the module only when
// no work uses it. It may do so after `Device::close`.
class Module {
 public:
  virtual ~Module() = default;
  virtual std::unique_ptr<Function> function(const kernel_record& kernel) = 0;
  // Points an `image_variable::slot` at device memory.
  virtual void bind(const char* slot, void* address) = 0;
};

// Where a lane reports.
class LaneObserver {
 public:
  // All work up to the ticket has ended, well or not. Reports may repeat and overtake each other. This may start
  // other work, so the lane holds no lock, and is not in `enqueue`, `wait_for` or `watch`.
  virtual void reached(Ticket ticket) noexcept = 0;
  // Work has failed. It comes before the report of that work's ticket.
  virtual void failed(std::exception_ptr error) noexcept = 0;
  // The lowest ticket that somebody is waiting to hear about, or the highest number there is.
  virtual Ticket awaited() const noexcept = 0;

 protected:
  ~LaneObserver() = default;
};

// Runs operations one after the other.
class Lane {
 public:
  virtual ~Lane() = default;

  // Starts the operation after those before it, without waiting for them. The operation stays valid, and is the
  // lane's to change, until its ticket has been reported. One thread at a time calls this and `wait_for`.
  virtual void enqueue(Operation& operation) = 0;

  // Holds later operations back until `other`, a lane of the same device, has reached a ticket that it was given.
  virtual void wait_for(Lane& other, Ticket ticket) = 0;

  // Lends the calling thread towards a ticket that the lane was given: to do the work, or to block in the driver.
  // It may return before the ticket is reached.
  virtual void help(Ticket ticket) noexcept = 0;

  // Reports what has ended, without blocking.
  virtual void poll() noexcept = 0;

  // From now on the lane reports by itself, for as long as it has work up to `LaneObserver::awaited`.
  virtual void watch() noexcept = 0;

  // The driver's stream, on which users may put work of their own, or null if there is none.
  virtual void* stream() { return nullptr; }
  virtual void finish_stream() {}
  // While the lane is idle: makes it use a stream that its device `owns_stream`, or its own again.
  virtual void borrow_stream(void* /*stream*/) noexcept {}
  virtual void return_stream() noexcept {}
};

class Extras;
class Partition;

// How a lane differs from an ordinary one.
struct LaneOptions {
  Partition* partition = nullptr;  // Its kernels use only these compute units.
  int priority = 0;                // The lower, the sooner its kernels start.

  auto operator<=>(const LaneOptions&) const = default;
};

class Device {
 public:
  virtual ~Device() = default;

  virtual const Capabilities& capabilities() const = 0;

  // Returns null if there is no room. `alignment` is a power of two, at least `base_alignment`.
  virtual void* allocate(MemoryKind kind, std::size_t bytes, std::size_t alignment) = 0;
  // No work uses the block any more.
  virtual void free(MemoryKind kind, void* block) noexcept = 0;
  // Copies to device memory that no work uses yet, and returns when that is done.
  virtual void write(void* destination, const void* source, std::size_t bytes) = 0;

  // `image` is null for kernels that were compiled without the plug-in.
  virtual std::unique_ptr<Module> load(const module_image* image) = 0;

  // The device owns the lane.
  virtual Lane& open_lane(LaneObserver& observer) = 0;

  // For users who also call the driver: its number for the device; its context, which this makes the calling thread's
  // current one; and whether a stream belongs to that.
  virtual int driver_handle() const { return 0; }
  virtual void* enter_driver_context() { return nullptr; }
  virtual bool owns_stream(void* /*stream*/) { return false; }

  // Its optional features: see extras.hpp.
  virtual Extras& extras();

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
  bool has_driver;            // It may have GPUs, is closed early in `exit`, and does not survive a fork.
  // Finds the devices, at least one, or throws an `Error` that says why there is none.
  std::vector<std::unique_ptr<Device>> (*start)();
  // For a back end that is listed after the CPU because it is slow to start: whether starting it may find a GPU.
  bool (*may_have_gpu)() = nullptr;
};

// The back ends that are built in, the preferred ones first.
std::vector<Backend> built_in_backends();

}  // namespace sheaf::detail::backend
