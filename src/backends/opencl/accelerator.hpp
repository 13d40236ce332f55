// One OpenCL device, and what its lanes and modules share.
//
// Every call to the driver, the ones made here included, needs a `Pass` of the gate, or else the gate to be closing.
#pragma once

#include <map>
#include <mutex>

#include "backends/common/driver_gate.hpp"
#include "backends/common/program_cache.hpp"
#include "backends/common/spirv_launch.hpp"
#include "backends/opencl/discovery.hpp"

namespace sheaf::detail::opencl {

using Pass = backend::DriverGate::Pass;

class Accelerator : public FoundDevice {
 public:
  Accelerator(FoundDevice found, backend::ProgramCache programs, backend::Device& owner)
      : FoundDevice(std::move(found)), cache(std::move(programs)), reports(owner) {}

  // Returns null if there is no room.
  void* allocate(backend::MemoryKind kind, std::size_t bytes, std::size_t alignment);
  void free(void* block) noexcept;
  // Returns when the copy is done.
  void write(void* destination, const void* source, std::size_t bytes);
  // Device memory for the runtime's own use, which starts with a copy of `contents`. It throws if there is no room.
  void* allocate_with(std::size_t bytes, std::span<const std::byte> contents);

  cl_command_queue create_queue(bool is_timed) const;

  // Releases all but the memory that the program can still read, and the context if that is none.
  void close() noexcept;

  backend::DriverGate gate;
  const backend::ProgramCache cache;
  backend::SpirvReports reports;

 private:
  struct Block {
    void* base;
    backend::MemoryKind kind;
  };

  std::mutex blocks_mutex_;
  std::map<void*, Block> blocks_;
  cl_command_queue own_queue_ = nullptr;
};

}  // namespace sheaf::detail::opencl
