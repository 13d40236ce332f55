#include "compiler/lowering/isolation.hpp"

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
    each(value.bytes, value.kernels, value.imports, value.architecture, value.least_driver, value.traits);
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

std::string written(Lowered lowered) {
  Writer writer;
  transfer(writer, lowered);
  return std::move(writer.bytes);
}

}  // namespace

IsolatedLowering::IsolatedLowering(const GpuTarget& target, Job job)
    : target_(target),
      job_(std::move(job)),
      child_(job_.host->getContext(), [&] { return written(lower(target_, job_)); }) {}

std::optional<Lowered> IsolatedLowering::wait() {
  const std::optional<std::string> result = child_.wait();
  if (!result) return std::nullopt;
  Lowered lowered;
  Reader reader{*result};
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
    culprits.push_back({roots[0].symbol, "LLVM failed to compile it: " + child_.failure(), "", 0, 0});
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
      culprits.push_back({root.symbol, "LLVM failed to compile this file's kernels: " + child_.failure(), "", 0, 0});
    }
  }
  llvm::append_range(lowered->refusals, culprits);
  return std::move(*lowered);
}

}  // namespace sheaf::compiler
