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

std::optional<Lowered> result_of(ChildProcess& child) {
  const std::optional<std::string> result = child.wait();
  if (!result) return std::nullopt;
  Lowered lowered;
  Reader reader{*result};
  transfer(reader, lowered);
  return lowered;
}

Lowered refused(llvm::ArrayRef<Root> roots, const std::string& failure) {
  Lowered lowered;
  for (const Root& root : roots) {
    lowered.refusals.push_back({root.symbol, "LLVM failed to compile this file's kernels: " + failure, "", 0, 0});
  }
  return lowered;
}

// Each attempt is a process of its own, so this one keeps the module as it was.
class Attempts {
 public:
  Attempts(const GpuTarget& target, const Job& job) : target_(target), job_(job) {}

  Lowered run() {
    if (std::optional<Lowered> lowered = attempt(job_.roots)) return std::move(*lowered);

    find_culprits(job_.roots);
    std::vector<Root> rest = job_.roots;
    llvm::erase_if(rest, [&](const Root& root) {
      return llvm::any_of(culprits_, [&](const Refusal& culprit) { return culprit.symbol == root.symbol; });
    });
    std::optional<Lowered> lowered = rest.empty() ? std::nullopt : attempt(rest);
    if (!lowered) lowered = refused(rest, failure_);
    llvm::append_range(lowered->refusals, culprits_);
    return std::move(*lowered);
  }

 private:
  std::optional<Lowered> attempt(llvm::ArrayRef<Root> roots) {
    Job part = job_;
    part.roots = roots;
    ChildProcess child(job_.host->getContext(), [&] { return written(lower(target_, part)); });
    std::optional<Lowered> lowered = result_of(child);
    failure_ = child.failure();
    return lowered;
  }

  // These have just crashed. Halving finds a few culprits among many kernels in a few attempts.
  void find_culprits(llvm::ArrayRef<Root> roots) {
    if (roots.size() == 1) {
      culprits_.push_back({roots[0].symbol, "LLVM failed to compile it: " + failure_, "", 0, 0});
      return;
    }
    for (const auto half : {roots.take_front(roots.size() / 2), roots.drop_front(roots.size() / 2)}) {
      if (!attempt(half)) find_culprits(half);
    }
  }

  const GpuTarget& target_;
  const Job& job_;
  std::string failure_;
  std::vector<Refusal> culprits_;
};

}  // namespace

IsolatedLowering::IsolatedLowering(const GpuTarget& target, const Job& job)
    : roots_(job.roots), child_(job.host->getContext(), [&] { return written(Attempts(target, job).run()); }) {}

Lowered IsolatedLowering::finish() {
  std::optional<Lowered> lowered = result_of(child_);
  return lowered ? std::move(*lowered) : refused(roots_, child_.failure());
}

}  // namespace sheaf::compiler
