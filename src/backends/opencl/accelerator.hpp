// One OpenCL device, and what its lanes and modules share.
//
// Every call to the driver, the ones made here included, needs a `Pass` of the gate, or else the gate to be closing.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "abi/spirv.hpp"
#include "backends/common/driver_gate.hpp"
#include "backends/common/program_cache.hpp"
#include "backends/opencl/discovery.hpp"

namespace sheaf::detail::opencl {

using Pass = backend::DriverGate::Pass;

class Accelerator : public FoundDevice {
 public:
  Accelerator(FoundDevice found, backend::ProgramCache programs)
      : FoundDevice(std::move(found)), cache(std::move(programs)) {}

  // Returns null if there is no room.
  void* allocate(backend::MemoryKind kind, std::size_t bytes, std::size_t alignment);
  void free(void* block) noexcept;
  // Returns when the copy is done.
  void write(void* destination, const void* source, std::size_t bytes);
  // Device memory for the runtime's own use. It throws if there is no room.
  void* allocate_zeros(std::size_t bytes);

  QueueHandle create_queue(bool is_timed) const;

  // Where kernels report. Each is made when it is first asked for.
  assert_record* asserts();
  spirv::print_ring* print_ring();
  // Prints what kernels have printed, and aborts if one has failed an assertion.
  void deliver_reports() noexcept;

  // Releases all but the memory that the program can still read, and the context if that is none.
  void close() noexcept;

  backend::DriverGate gate;
  const backend::ProgramCache cache;

 private:
  struct Block {
    void* base;
    backend::MemoryKind kind;
  };

  template <class Record>
  Record* allocate_record();

  std::mutex blocks_mutex_;
  std::map<void*, Block> blocks_;
  QueueHandle own_queue_ = nullptr;

  std::mutex reports_mutex_;
  // Set once, under the mutex; each releases its zeros.
  std::atomic<assert_record*> asserts_{nullptr};
  std::atomic<spirv::print_ring*> print_ring_{nullptr};
};

}  // namespace sheaf::detail::opencl
