// What only some devices have: one small interface for each feature. The rules at the top of backend.hpp hold.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "backends/api/operation.hpp"
#include "support/error.hpp"

namespace sheaf::detail::backend {

// The driver's own objects for a device. Each driver has some of these.
struct Handles {
  void* platform = nullptr;
  void* device = nullptr;
  void* context = nullptr;
};

// For users who also call the driver.
class Interop {
 public:
  // A driver names its devices by numbers or by pointers.
  virtual int device_handle() const { return -1; }
  virtual Handles handles() const { return {}; }
  // Also makes the driver's context the calling thread's current one.
  virtual void* enter_context() = 0;
  virtual bool owns_stream(void* stream) = 0;
  // Holds the later work of one stream back until the other has done what it has been given.
  virtual void order_streams(void* /*first*/, void* /*then*/) {
    throw Error(Fault::unsupported, "this back end cannot order two of its driver's streams");
  }
  // Where only one thread at a time may use a stream: one that is the calling thread's alone, until that has waited for
  // its work with `finish_thread_stream`. Elsewhere it is null.
  virtual void* thread_stream() { return nullptr; }
  virtual void finish_thread_stream() {}

 protected:
  ~Interop() = default;
};

// Some of a device's compute units. The device owns it, and never destroys it.
class Partition {
 protected:
  ~Partition() = default;
};

class Partitions {
 public:
  // The compute units in each of the smallest parts that the device can be cut into. Only the last may differ from
  // the rest. It is empty if the device cannot be cut after all.
  virtual std::vector<std::uint32_t> granules() = 0;
  // The partition that has these granules, which are in rising order. The same ones give the same partition.
  virtual Partition* partition(const std::vector<std::uint32_t>& granules) = 0;

 protected:
  ~Partitions() = default;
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

// The driver's own graphs.
class Batches {
 public:
  virtual bool can_batch(const Operation& operation) = 0;
  // The operations, which `can_batch` has accepted, outlive the batch. It runs in lanes of the partition.
  virtual std::unique_ptr<Batch> make_batch(std::span<const BatchItem> items, Partition* partition) = 0;

 protected:
  ~Batches() = default;
};

class Pinning {
 public:
  // Lets the device reach memory of the host's, and returns the address that it has there. Null if it cannot.
  virtual void* pin(void* address, std::size_t bytes) = 0;
  // No work uses the memory any more.
  virtual void unpin(void* address) noexcept = 0;

 protected:
  ~Pinning() = default;
};

// Kernels that use another device's memory. `other` is that of another device of the same back end.
class Peers {
 public:
  virtual bool can_access(Peers& other, bool with_atomics) = 0;
  // Throws `Fault::invalid` if access is already as it is asked to be.
  virtual void set_access(Peers& other, bool is_enabled) = 0;

 protected:
  ~Peers() = default;
};

// Ranges of addresses, and memory that is mapped into them. Addresses, sizes and offsets are multiples of the least
// granularity. The caller sees to it that it maps only what is reserved and free, and unmaps whole mappings that no
// work uses. Any device of a back end can use a range that another has reserved.
class VirtualMemory {
 public:
  enum class Access : std::uint8_t { none, read, read_write };
  using Block = std::uint64_t;

  virtual std::size_t granularity(bool recommended) = 0;
  // `hint` may be null, or be ignored.
  virtual void* reserve_range(void* hint, std::size_t bytes) = 0;
  virtual void free_range(void* start, std::size_t bytes) = 0;
  // A block's memory stays for as long as it is mapped, even if the block has been released.
  virtual Block create_block(std::size_t bytes) = 0;
  virtual void release_block(Block block) noexcept = 0;
  // The new mapping allows no access.
  virtual void map(void* start, std::size_t bytes, Block block, std::size_t offset) = 0;
  virtual void unmap(void* start, std::size_t bytes) = 0;
  virtual void protect(void* start, std::size_t bytes, Access access) = 0;

 protected:
  ~VirtualMemory() = default;
};

// How many bytes kernels have for these.
enum class Limit : std::uint8_t { stack, print_buffer, heap };

class Limits {
 public:
  virtual std::size_t limit(Limit which) = 0;
  // The device may give more. Throws `Fault::invalid` or `Fault::out_of_memory` if it cannot give that much.
  virtual void set_limit(Limit which, std::size_t bytes) = 0;

 protected:
  ~Limits() = default;
};

}  // namespace sheaf::detail::backend
