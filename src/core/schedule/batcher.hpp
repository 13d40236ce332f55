// Stands between a timeline and its lane, and sends launches that repeat as chains, which cost a third as much.
//
// Launches go to the lane at once until they have repeated a sequence of kernels, with nothing in between but brief
// calls of libraries. A copy within the device counts as a launch. From then on they are gathered while the lane is
// busy, until they fill a chain. Anything that could notice sends what has been gathered, and ends the sequence:
// another operation, a wait, a query, a dependency, or the window closing. A launch that somebody may still wait for is
// never inside a chain, so no wait covers more work than it would have.
//
// For the timeline a gathered launch is issued. Its lock comes after the timeline's and the context's, and before the
// lane's.
#pragma once

#include <array>
#include <list>
#include <mutex>
#include <span>
#include <vector>

#include "backends/api/lane.hpp"
#include "core/memory/device.hpp"
#include "core/schedule/fine_timer.hpp"
#include "core/schedule/launch_history.hpp"
#include "core/schedule/launch_sequence.hpp"
#include "core/schedule/observed_tickets.hpp"

namespace sheaf::detail {

class Batcher final : private FineTimer::Client {
 public:
  // How long a launch may stay gathered: SHEAF_LAUNCH_WINDOW_US. If it is zero, no lane gets a batcher.
  static std::atomic<std::chrono::microseconds>& window();

  Batcher(const Device& device, backend::Lane& lane, backend::LaneObserver& observer, const ObservedTickets& observed);

  // As `Lane::enqueue`, for a launch. If it is gathered and then fails, the observer is told.
  void enqueue(backend::Operation& launch);

  // Sends what has been gathered, as a library's brief call is about to go to the lane. The sequence may go on after
  // it.
  void make_way_for_call() noexcept;
  // Sends what has been gathered, if that includes a ticket up to `last`.
  void send(Ticket last = UINT64_MAX) noexcept;
  // Sends what has been gathered, and ends the sequence.
  void interrupt() noexcept;
  // The same, and destroys the chains, whose kernels may be about to go.
  void clear() noexcept;
  void set_enabled(bool is_enabled) noexcept;

 private:
  // The next launches show whether a chain's own are still observed, so there is room for two.
  static constexpr std::size_t most_gathered = 2 * LaunchHistory::longest_period;
  static_assert(most_gathered < ObservedTickets::capacity);
  static constexpr std::size_t most_sequences = 8;
  static constexpr std::size_t search_interval = 16;
  static constexpr std::size_t longest_pause = 4096;

  bool on_deadline() noexcept override;

  // With the mutex held.
  void enqueue_singly(backend::Operation& launch);
  bool is_expected(const backend::ChainLink& link) noexcept;
  void remember(const backend::ChainLink& link) noexcept;
  void look_for_sequence() noexcept;
  void back_off() noexcept;
  bool resume(std::span<const backend::ChainLink> period) noexcept;
  void follow(std::span<const backend::ChainLink> period);
  bool may_start_gathering() noexcept;
  void join_timer() noexcept;
  void gather(backend::Operation& launch) noexcept;
  const LaunchSequence::Piece& gathered_piece() const noexcept;
  void send_whole_pieces() noexcept;
  bool send_chain(std::size_t length) noexcept;
  void send_singly() noexcept;
  void note_sent(std::size_t count) noexcept;
  void end_sequence() noexcept;

  const Device& device_;
  backend::Lane& lane_;
  backend::Chains& chains_;
  backend::LaneObserver& observer_;
  const ObservedTickets& observed_;

  std::mutex mutex_;
  bool is_enabled_ = true;
  LaunchHistory history_;
  // How many more launches go singly before a sequence is looked for. It doubles each time that gathering was in vain.
  std::size_t pause_ = 0;
  std::size_t last_pause_ = 0;
  std::list<LaunchSequence> sequences_;  // The latest first.

  LaunchSequence* sequence_ = nullptr;  // The one that launches are following.
  std::size_t position_ = 0;            // Of the next launch, in its links.
  bool has_sent_chain_ = false;

  std::array<backend::Operation*, most_gathered> gathered_{};  // The first starts a piece.
  std::array<Clock::time_point, most_gathered> due_{};         // Set for those that do.
  std::size_t gathered_count_ = 0;

  enum class Timer { off, asked, on };
  Timer timer_ = Timer::off;
};

}  // namespace sheaf::detail
