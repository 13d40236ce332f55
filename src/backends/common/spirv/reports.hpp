// Where one device's kernels report a failed `assert` and leave their `printf` calls.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "abi/spirv.hpp"
#include "backends/common/spirv/memory.hpp"

namespace sheaf::detail::spirv {

class Reports {
 public:
  // They are allocated when a kernel first needs them.
  explicit Reports(Memory& memory) : memory_(memory) {}

  // What a kernel's table of slots holds.
  std::vector<void*> slots_for(const kernel_record& kernel, std::uint32_t traits, std::span<void* const> variables);

  // Prints what kernels have printed, and aborts if one has failed an assertion.
  void deliver() noexcept;

  // Frees their host memory, while the device closes.
  void close() noexcept;

 private:
  void* zeroed_word();
  assert_report* asserts();
  print_ring* ring();

  Memory& memory_;
  std::mutex mutex_;
  // Set once, under the mutex; each releases its zeros.
  std::atomic<assert_report*> asserts_{nullptr};
  std::atomic<print_ring*> ring_{nullptr};
};

}  // namespace sheaf::detail::spirv
