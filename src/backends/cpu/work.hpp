// Does part of an operation on the calling thread. An operation is a row of units, which mostly may run in any order.
#pragma once

#include <atomic>
#include <cstdint>

#include "backends/api/backend.hpp"
#include "backends/common/scratch.hpp"

namespace sheaf::detail::cpu {

class Function final : public backend::Function {
 public:
  using backend::Function::Function;

  // What a unit took in the last launch, or 0 before the first. Relaxed: it only decides how many threads to use.
  std::atomic<float> unit_ns{0};
};

// A module on a device that runs the host's own code: there is nothing to load.
class Module final : public backend::Module {
 public:
  std::unique_ptr<backend::Function> function(const kernel_record& kernel, std::uint32_t traits) override;
};

// A lane's scratch memory, on the heap.
class Scratch {
 public:
  // Points the operation's closure at enough memory, if it wants any. The lane's earlier operations have ended.
  void lend_to(backend::Operation& operation);

 private:
  struct alignas(scratch_header_bytes) Line {
    std::byte bytes[scratch_header_bytes];
  };
  backend::Scratch lender_;
  std::vector<Line> lines_;
};

std::uint64_t unit_count(const backend::Operation& operation);

// As `ordered_take` of executor.hpp.
std::uint64_t ordered_take(const backend::Operation& operation);

// How long a unit is likely to take, or 0 if that is unknown.
float expected_unit_ns(const backend::Operation& operation);
void record_unit_ns(const backend::Operation& operation, float nanoseconds);

// Passes on what a kernel throws.
void perform(const backend::Operation& operation, std::uint64_t begin, std::uint64_t end);

// Whether the calling thread is inside `perform`.
bool is_performing();

}  // namespace sheaf::detail::cpu
