// Runs a lowering in a child process.
//
// LLVM's GPU back ends meet IR that they do not expect with a fatal error or a crash. Here that costs the kernel that
// caused it, and nothing else. It also lets the targets be compiled at the same time, and beside the host.
#pragma once

#include "compiler/lowering/child_process.hpp"
#include "compiler/lowering/device_passes.hpp"

namespace sheaf::compiler {

class IsolatedLowering {
 public:
  // Starts the work, on the host's module as it is now. That may change meanwhile.
  IsolatedLowering(const GpuTarget& target, const Job& job);

  // Waits for the result, in which the roots that cause a crash are refused.
  Lowered finish();

 private:
  std::vector<Root> roots_;
  ChildProcess child_;
};

}  // namespace sheaf::compiler
