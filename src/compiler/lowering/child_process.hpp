// Computes some bytes in a copy of this process, whose crash or fatal error costs nothing else.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/LLVMContext.h>
#include <sys/types.h>

#include <optional>
#include <string>

namespace sheaf::compiler {

class ChildProcess {
 public:
  // Starts `work`, which sees memory as it is now.
  ChildProcess(llvm::LLVMContext& context, llvm::function_ref<std::string()> work);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  // What `work` returned, if it did. To be called once.
  std::optional<std::string> wait();
  // Otherwise, its last words.
  const std::string& failure() const { return failure_; }

 private:
  pid_t child_ = -1;
  int result_;
  int log_;
  std::string failure_;
};

}  // namespace sheaf::compiler
