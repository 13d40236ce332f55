#include "compiler/lowering/child_process.hpp"

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

namespace sheaf::compiler {
namespace {

// Ends a whole result. The exit status cannot say so, as a build tool may have had SIGCHLD ignored.
constexpr llvm::StringLiteral end_mark = "\nend of sheaf's result\n";

std::string contents_of(int file) {
  auto buffer = llvm::MemoryBuffer::getOpenFile(file, "", -1, /*RequiresNullTerminator=*/false);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

// Clang's handlers would delete the parent's output files and print a crash report.
void detach_from_clang(llvm::LLVMContext& context, int log) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int number = 1; number < SIGRTMIN; ++number) std::signal(number, SIG_DFL);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(log, STDERR_FILENO);

  llvm::remove_fatal_error_handler();
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) {
    llvm::errs() << reason << '\n';
    _exit(1);
  });
  // The default handler prints an error and calls `exit`.
  std::atexit([] { _exit(1); });
  context.setDiagnosticHandler(std::make_unique<llvm::DiagnosticHandler>());
}

}  // namespace

ChildProcess::ChildProcess(llvm::LLVMContext& context, llvm::function_ref<std::string()> work)
    : result_(memfd_create("result", MFD_CLOEXEC)), log_(memfd_create("log", MFD_CLOEXEC)) {
  if (result_ >= 0 && log_ >= 0) child_ = fork();
  if (child_ < 0) {
    llvm::reportFatalUsageError(llvm::Twine("sheaf: cannot start a process to compile kernels: ") + strerror(errno));
  }
  if (child_ > 0) return;

  detach_from_clang(context, log_);
  const std::string result = work();
  llvm::raw_fd_ostream(result_, /*shouldClose=*/false) << result << end_mark;
  _exit(0);
}

ChildProcess::~ChildProcess() {
  close(result_);
  close(log_);
}

std::optional<std::string> ChildProcess::wait() {
  int status = 0;
  while (waitpid(child_, &status, 0) < 0 && errno == EINTR) {
  }
  const std::string written = contents_of(result_);
  if (llvm::StringRef result = written; result.consume_back(end_mark)) return result.str();

  constexpr std::size_t longest = 400;
  failure_ = llvm::StringRef(contents_of(log_)).trim().take_front(longest);
  if (failure_.empty()) failure_ = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "no message";
  return std::nullopt;
}

}  // namespace sheaf::compiler
