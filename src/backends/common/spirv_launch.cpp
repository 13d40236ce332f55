#include "backends/common/spirv_launch.hpp"

#include <algorithm>
#include <cstdio>
#include <new>

#include <sheaf/detail/builtins.hpp>

#include "backends/common/failed_assert.hpp"
#include "backends/common/print_ring.hpp"
#include "support/error.hpp"

namespace sheaf::detail::backend {

std::vector<std::pair<spirv::constant, std::uint32_t>> RowFolding::constants() const {
  if (x == 0) return {};
  return {{spirv::is_one_row_constant, 1}, {spirv::local_x_constant, x}, {spirv::local_y_constant, y}};
}

SpirvGrid::SpirvGrid(const launch_shape& shape, std::uint32_t traits)
    : local{shape.local[0], shape.local[1], shape.local[2]}, local_bytes(std::max<std::size_t>(shape.local_bytes, 1)) {
  if ((traits & spirv::uses_sub_groups) != 0 && local[0] % sub_group_size != 0 && local[1] * local[2] != 1) {
    folding = {shape.local[0], shape.local[1]};
    local = {local[0] * local[1] * local[2], 1, 1};
  }
  for (int axis = 0; axis < 3; ++axis) global[axis] = shape.groups[axis] * local[axis];
  axes = 3;
  while (axes > 1 && global[axes - 1] == 1) --axes;
}

std::vector<void*> SpirvReports::slots_for(const kernel_record& kernel, std::uint32_t traits,
                                           std::span<void* const> variables) {
  std::vector<void*> slots(spirv::first_variable_slot);
  if ((kernel.flags & kernel_record::may_assert) != 0) slots[spirv::assert_record_slot] = asserts();
  if ((traits & spirv::prints) != 0) slots[spirv::print_ring_slot] = print_ring();
  slots.insert(slots.end(), variables.begin(), variables.end());
  return slots;
}

void* SpirvReports::allocate(MemoryKind kind, std::size_t bytes) {
  void* block = device_.allocate(kind, bytes, base_alignment);
  if (block == nullptr) throw Error(Fault::out_of_memory, "there is no memory for a kernel's reports");
  return block;
}

assert_record* SpirvReports::asserts() {
  const std::lock_guard lock(mutex_);
  if (asserts_ == nullptr) asserts_ = new (allocate(MemoryKind::host, sizeof(assert_record))) assert_record();
  return asserts_;
}

spirv::print_ring* SpirvReports::print_ring() {
  const std::lock_guard lock(mutex_);
  if (print_ring_ != nullptr) return print_ring_;
  const std::uint64_t zero = 0;
  void* reserved = allocate(MemoryKind::device, sizeof zero);
  device_.write(reserved, &zero, sizeof zero);
  auto* ring = new (allocate(MemoryKind::host, sizeof(spirv::print_ring))) spirv::print_ring();
  ring->reserved = static_cast<std::uint64_t*>(reserved);
  print_ring_ = ring;
  return ring;
}

void SpirvReports::deliver() noexcept {
  if (spirv::print_ring* ring = print_ring_.load(std::memory_order_acquire)) {
    const std::lock_guard lock(mutex_);
    bool is_cut = std::atomic_ref(ring->has_overflowed).exchange(0) != 0;
    try {
      const std::string text = take_printed_text(*ring);
      if (!text.empty() && std::fwrite(text.data(), 1, text.size(), stdout) != 0) std::fflush(stdout);
    } catch (const std::bad_alloc&) {
      is_cut = true;
    }
    if (is_cut) warn("kernels printed more than 8 MiB at once, and the rest was lost");
  }
  // The kernel may still be running, and filling the record in.
  assert_record* record = asserts_.load(std::memory_order_acquire);
  if (record != nullptr && std::atomic_ref(record->state).load(std::memory_order_acquire) == assert_record::written) {
    abort_if_asserted(*record);
  }
}

std::array<void*, 2> SpirvReports::take_blocks() noexcept {
  return {asserts_.exchange(nullptr), print_ring_.exchange(nullptr)};
}

std::uint64_t local_bytes_left(const kernel_record& kernel, std::uint64_t fixed_bytes, const Capabilities& device) {
  if (fixed_bytes <= device.local_memory_bytes) return device.local_memory_bytes - fixed_bytes;
  throw Error(Fault::local_memory, describe(kernel) + " has " + std::to_string(fixed_bytes) +
                                       " bytes of local variables, and the device has room for " +
                                       std::to_string(device.local_memory_bytes));
}

}  // namespace sheaf::detail::backend
