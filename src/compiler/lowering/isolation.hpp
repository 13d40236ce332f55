// Runs a lowering in a child process.
//
// LLVM's GPU back ends meet IR that they do not expect with a fatal error or a crash. Here that costs the kernel that
// caused it, and nothing else. It also lets the targets be compiled at the same time.
#pragma once

#include <optional>

#include "compiler/lowering/child_process.hpp"
#include "compiler/lowering/device_passes.hpp"

namespace sheaf::compiler {

class IsolatedLowering {
 public:
  // Starts the work, on the host's module as it is now.
  IsolatedLowering(const GpuTarget& target, Job job);

  // Waits for the result. After a crash it finds the roots that cause one, refuses them and lowers the rest, so the
  // host's functions must not have changed.
  Lowered finish();

 private:
  std::optional<Lowered> wait();
  void find_culprits(std::vector<Refusal>& culprits) const;
  Job job_with(llvm::ArrayRef<Root> roots) const;

  const GpuTarget& target_;
  Job job_;
  ChildProcess child_;
};

}  // namespace sheaf::compiler
