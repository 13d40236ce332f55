#include "backends/cpu/gang.hpp"

#include <barrier>
#include <deque>
#include <optional>
#include <thread>

#include <sheaf/detail/export.hpp>

#include "backends/cpu/part.hpp"
#include "backends/cpu/polls.hpp"
#include "support/error.hpp"

namespace sheaf::detail::cpu {
namespace {

// A thread that has just finished its group of the last launch is free again in a moment.
constexpr auto thread_patience = std::chrono::seconds(10);

class Member final : public Part {
 public:
  Member(const backend::Operation& launch, std::uint64_t group, std::barrier<>& barrier)
      : Part(launch, group, group + 1), barrier_(barrier), may_poll_(ordered_take(launch) != 0) {}

  // Null unless the calling thread is running a group of a cooperative launch.
  static Member* running() { return running_; }

  void wait_for_the_others() {
    std::optional<Standstill::Absence> absence;
    if (may_poll_) absence.emplace();
    sanitizers::release(&barrier_);
    barrier_.arrive_and_wait();
    sanitizers::acquire(&barrier_);
  }

  // In place of running.
  void give_up() {
    failure = make_error(Fault::out_of_memory, "the system has no thread left for a block of a cooperative launch");
    barrier_.arrive_and_drop();
    done.set();
  }

 private:
  void before() noexcept override { running_ = this; }
  // The others do not wait for a group that has ended or failed.
  void after() noexcept override {
    running_ = nullptr;
    barrier_.arrive_and_drop();
  }

  static inline thread_local Member* running_ = nullptr;

  std::barrier<>& barrier_;
  const bool may_poll_;
};

bool offer_until(Pool& pool, Task& task, Clock::time_point deadline) {
  while (!pool.offer(task)) {
    if (Clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

}  // namespace

void Gang::lead(const backend::Operation& launch) {
  const std::uint64_t groups = launch.shape.units();
  std::barrier<> barrier(static_cast<std::ptrdiff_t>(groups));
  std::deque<Member> members;
  for (std::uint64_t group = 0; group < groups; ++group) members.emplace_back(launch, group, barrier);

  const std::lock_guard lock(mutex_);
  const Clock::time_point deadline = Clock::now() + thread_patience;
  for (std::uint64_t group = 1; group < groups; ++group) {
    if (!offer_until(pool_, members[group], deadline)) members[group].give_up();
  }
  members.front().run();
  for (Member& member : members) member.done.wait();
  for (const Member& member : members) {
    if (member.failure) std::rethrow_exception(member.failure);
  }
}

// The built-ins of <sheaf/detail/grid.hpp>.
extern "C" {

SHEAF_API bool __sheaf_is_cooperative() noexcept { return Member::running() != nullptr; }

SHEAF_API void __sheaf_grid_barrier() noexcept { Member::running()->wait_for_the_others(); }

}  // extern "C"

}  // namespace sheaf::detail::cpu
