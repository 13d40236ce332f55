// Spreads one operation at a time over as many threads as it is worth.
//
// The units are cut into one slice for each thread, with a cursor of its own, so no counter is shared by all. A thread
// starts on the slice of the processor that it runs on, which keeps data in the same cache from one launch to the
// next, and then takes from the others. Each thread that joins invites two more, so a short launch wakes few.
// Units that may wait for earlier ones are all in the first slice, and are taken a few at a time.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <vector>

#include "backends/api/operation.hpp"
#include "backends/cpu/pool.hpp"
#include "support/waiting.hpp"

namespace sheaf::detail::cpu {

class Team final : private Task {
 public:
  explicit Team(Pool& pool);

  // Does the whole operation, with help. One thread at a time calls it. Passes on the first thing that a kernel throws.
  void lead(const backend::Operation& operation);

  // A waiting thread that keeps calling `join` while this lives, and so saves waking a worker.
  class Volunteer {
   public:
    explicit Volunteer(Team& team) : team_(team) { team_.promised_.fetch_add(1, std::memory_order_relaxed); }
    Volunteer(const Volunteer&) = delete;
    ~Volunteer() { team_.promised_.fetch_sub(1, std::memory_order_relaxed); }

    // Takes part in the operation under way, if there is room and its ticket is at most `last`.
    bool join(Ticket last) { return team_.join(last); }

   private:
    Team& team_;
  };

 private:
  struct alignas(cache_line) Slice {
    std::atomic<std::uint64_t> cursor{0};  // Relaxed: `state_` orders all that members do.
    std::uint64_t end = 0;
  };

  bool run() noexcept override;
  void share(const backend::Operation& operation, std::uint64_t begin, std::uint64_t end, unsigned size);
  bool join(Ticket last) noexcept;
  void work() noexcept;
  void invite() noexcept;

  Pool& pool_;
  std::vector<Slice> slices_;

  // Written by the leader while the team is closed and empty.
  const backend::Operation* operation_ = nullptr;
  std::uint64_t least_take_ = 1;
  std::uint64_t most_take_ = 1;
  std::atomic<unsigned> size_{0};  // Relaxed; also read by threads that then fail to join.

  // The `open` and `leader_asleep` bits, and the number of members. Opening releases the fields above and joining
  // acquires them; leaving releases a member's results and the leader acquires them.
  static constexpr std::uint32_t open = 1U << 31;
  static constexpr std::uint32_t leader_asleep = 1U << 30;
  alignas(cache_line) std::atomic<std::uint32_t> state_{0};
  // Threads that are invited or have volunteered, and are not members. Relaxed: an error costs only speed.
  std::atomic<unsigned> promised_{0};
  std::atomic<bool> drained_{false};  // Relaxed: all units are taken, so nobody need join.
  std::atomic<bool> has_failed_{false};
  std::exception_ptr failure_;  // Written by the member that set `has_failed_`.
};

}  // namespace sheaf::detail::cpu
