#include "compiler/gpu/isolation.hpp"

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/MemoryBuffer.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <type_traits>

namespace sheaf::compiler {
namespace {

// One description of a result serves to write it and to read it. `wire(number)` and `wire(text)` do either.
template <class Wire, class T>
void transfer(Wire& wire, T& value) {
  const auto each = [&](auto&... fields) { (transfer(wire, fields), ...); };
  if constexpr (std::is_same_v<T, unsigned> || std::is_same_v<T, std::string>) {
    wire(value);
  } else if constexpr (std::is_same_v<T, Code>) {
    each(value.bytes, value.symbol);
  } else if constexpr (std::is_same_v<T, Refusal>) {
    each(value.symbol, value.reason, value.file, value.line, value.column);
  } else if constexpr (std::is_same_v<T, Lowered>) {
    each(value.codes, value.refusals, value.asserting, value.variables, value.imports);
  } else {
    unsigned count = value.size();
    wire(count);
    value.resize(count);
    for (auto& element : value) transfer(wire, element);
  }
}

struct Writer {
  void operator()(unsigned number) { bytes.append(reinterpret_cast<const char*>(&number), sizeof number); }
  void operator()(const std::string& text) {
    (*this)(static_cast<unsigned>(text.size()));
    bytes += text;
  }
  std::string bytes;
};

struct Reader {
  void operator()(unsigned& number) {
    std::memcpy(&number, bytes.data(), sizeof number);
    bytes = bytes.drop_front(sizeof number);
  }
  void operator()(std::string& text) {
    unsigned size = 0;
    (*this)(size);
    text = bytes.take_front(size);
    bytes = bytes.drop_front(size);
  }
  llvm::StringRef bytes;
};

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

IsolatedLowering::IsolatedLowering(const GpuTarget& target, Job job)
    : target_(target),
      job_(std::move(job)),
      result_(memfd_create("result", MFD_CLOEXEC)),
      log_(memfd_create("log", MFD_CLOEXEC)) {
  if (result_ >= 0 && log_ >= 0) child_ = fork();
  if (child_ < 0) {
    llvm::reportFatalUsageError(llvm::Twine("sheaf: cannot start a process to compile kernels: ") + strerror(errno));
  }
  if (child_ > 0) return;

  detach_from_clang(job_.host->getContext(), log_);
  Lowered lowered = target_.lower(job_);
  Writer writer;
  transfer(writer, lowered);
  llvm::raw_fd_ostream(result_, /*shouldClose=*/false) << writer.bytes << end_mark;
  _exit(0);
}

IsolatedLowering::~IsolatedLowering() {
  close(result_);
  close(log_);
}

std::optional<Lowered> IsolatedLowering::wait() {
  int status = 0;
  while (waitpid(child_, &status, 0) < 0 && errno == EINTR) {
  }
  const std::string result = contents_of(result_);
  const std::string log = contents_of(log_);
  if (!llvm::StringRef(result).ends_with(end_mark)) {
    constexpr std::size_t longest = 400;
    failure_ = llvm::StringRef(log).trim().take_front(longest);
    if (failure_.empty()) failure_ = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "no message";
    return std::nullopt;
  }
  Lowered lowered;
  Reader reader{result};
  transfer(reader, lowered);
  return lowered;
}

Job IsolatedLowering::job_with(llvm::ArrayRef<Root> roots) const {
  Job job = job_;
  job.roots = roots;
  return job;
}

// This lowering has crashed. Halving finds a few culprits among many kernels in a few attempts.
void IsolatedLowering::find_culprits(std::vector<Refusal>& culprits) const {
  const llvm::ArrayRef<Root> roots = job_.roots;
  if (roots.size() == 1) {
    culprits.push_back({roots[0].symbol, "LLVM failed to compile it: " + failure_, "", 0, 0});
    return;
  }
  for (const auto half : {roots.take_front(roots.size() / 2), roots.drop_front(roots.size() / 2)}) {
    IsolatedLowering attempt(target_, job_with(half));
    if (!attempt.wait()) attempt.find_culprits(culprits);
  }
}

Lowered IsolatedLowering::finish() {
  if (std::optional<Lowered> lowered = wait()) return std::move(*lowered);

  std::vector<Refusal> culprits;
  find_culprits(culprits);
  std::vector<Root> rest = job_.roots;
  llvm::erase_if(rest, [&](const Root& root) {
    return llvm::any_of(culprits, [&](const Refusal& culprit) { return culprit.symbol == root.symbol; });
  });

  std::optional<Lowered> lowered;
  if (!rest.empty()) lowered = IsolatedLowering(target_, job_with(rest)).wait();
  if (!lowered) {
    lowered.emplace();
    for (const Root& root : rest) {
      culprits.push_back({root.symbol, "LLVM failed to compile this file's kernels: " + failure_, "", 0, 0});
    }
  }
  llvm::append_range(lowered->refusals, culprits);
  return std::move(*lowered);
}

}  // namespace sheaf::compiler
