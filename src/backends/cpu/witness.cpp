#include "backends/cpu/witness.hpp"

#include <exception>

#include "backends/cpu/work.hpp"
#include "support/sanitizers.hpp"
#include "support/waiting.hpp"

namespace sheaf::detail::cpu {
namespace {

class Part final : public Task {
 public:
  Part(const backend::Operation& operation, std::uint64_t begin, std::uint64_t end)
      : operation_(operation), begin_(begin), end_(end) {}

  bool run() noexcept override {
    try {
      const sanitizers::Shown shown(operation_.ordering);
      perform(operation_, begin_, end_);
    } catch (...) {
      failure = std::current_exception();
    }
    done.set();
    return false;
  }

  Flag done;
  std::exception_ptr failure;

 private:
  const backend::Operation& operation_;
  std::uint64_t begin_;
  std::uint64_t end_;
};

}  // namespace

void perform_witnessed(Pool& witnesses, const backend::Operation& operation) {
  const std::uint64_t units = unit_count(operation);
  Part first(operation, 0, units / 2);
  Part second(operation, units / 2, units);
  if (units > 1) witnesses.post(first);
  witnesses.post(second);
  if (units > 1) first.done.wait();
  second.done.wait();
  if (const std::exception_ptr failure = first.failure ? first.failure : second.failure)
    std::rethrow_exception(failure);
}

}  // namespace sheaf::detail::cpu
