// How a SPIR-V kernel is launched, whichever interface drives the device. See abi/spirv.hpp for the kernel's side.
#pragma once

#include <array>
#include <atomic>
#include <compare>
#include <mutex>
#include <utility>
#include <vector>

#include "abi/spirv.hpp"
#include "backends/api/backend.hpp"

namespace sheaf::detail::backend {

// The width and height of the work-groups that a kernel is to see in one row, or zeros for the driver's own layout.
struct RowFolding {
  std::uint32_t x = 0;
  std::uint32_t y = 0;

  auto operator<=>(const RowFolding&) const = default;

  // The specialisation constants that the kernel is built with.
  std::vector<std::pair<spirv::constant, std::uint32_t>> constants() const;
};

// A grid as the driver gets it.
struct SpirvGrid {
  SpirvGrid(const launch_shape& shape, std::uint32_t traits);

  RowFolding folding;
  std::array<std::size_t, 3> local;
  std::array<std::size_t, 3> global;
  unsigned axes;
  std::size_t local_bytes;  // Never zero, which drivers refuse.
};

// Where one device's kernels report a failed `assert` and leave their `printf` calls.
class SpirvReports {
 public:
  // The device allocates them, when a kernel first needs them, and frees what is left when it closes.
  explicit SpirvReports(Device& device) : device_(device) {}

  // What a kernel's table of slots holds.
  std::vector<void*> slots_for(const kernel_record& kernel, std::uint32_t traits, std::span<void* const> variables);

  // Prints what kernels have printed, and aborts if one has failed an assertion.
  void deliver() noexcept;

  // Forgets the records, while the device closes. Returns their blocks of host memory, or null, for it to free.
  std::array<void*, 2> take_blocks() noexcept;

 private:
  void* allocate(MemoryKind kind, std::size_t bytes);
  assert_record* asserts();
  spirv::print_ring* print_ring();

  Device& device_;
  std::mutex mutex_;
  // Set once, under the mutex; each releases its zeros.
  std::atomic<assert_record*> asserts_{nullptr};
  std::atomic<spirv::print_ring*> print_ring_{nullptr};
};

// The local memory that a launch may ask for beside the kernel's own. Throws `Fault::local_memory` if there is none.
std::uint64_t local_bytes_left(const kernel_record& kernel, std::uint64_t fixed_bytes, const Capabilities& device);

}  // namespace sheaf::detail::backend
