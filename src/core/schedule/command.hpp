// One unit of work. Its builder owns it until it is submitted; after that only its timeline does.
#pragma once

#include <cstddef>
#include <memory>

#include "backends/api/operation.hpp"
#include "core/object/host_threads.hpp"
#include "core/object/object.hpp"
#include "core/object/progress.hpp"
#include "core/schedule/point.hpp"
#include "support/blocks.hpp"

namespace sheaf::detail {

// A command's times, which outlive it in its event.
struct Profile final : Object, blocks::Pooled {
  static constexpr Rank rank = Rank::part;

  Profile() noexcept : Object(Kind::internal) { timing.submit = timing.start = timing.end = now_ns(); }

  backend::Timing timing;
};

class Command final : public blocks::Pooled, public Waiter, public HostJob {
 public:
  static constexpr Rank rank = Rank::timeline;

  enum class Place : std::uint8_t {
    lane,  // `operation`, on the device.
    host,  // `call(operation.closure)` on a host thread, or nothing if that is null.
    hold,  // The user's own access to a buffer: it starts at once, and ends with `Timeline::end_hold`.
  };

  Command() noexcept {}  // Not defaulted, so that `make_unique` does not clear the closure's bytes.
  Command(const Command&) = delete;
  ~Command();

  // Sets `operation.closure` to room that lasts as long as the command.
  void* allocate_closure(std::size_t size, std::size_t alignment);

  void depend_on(Point point);

  // Has the start and the end of the command recorded.
  Profile& profile();

  // Makes the command do nothing, and complete in its turn.
  void cancel() noexcept;

  // The host task that the calling thread is running, or null.
  static const Command* running_task();
  // Whether the calling thread is destroying a closure.
  static bool is_releasing();

  Place place = Place::lane;
  // How many will keep its point, and may wait for it. Each may call `Timeline::forget` once.
  std::uint16_t observers = 0;
  bool is_chainable = false;   // It is a launch or a copy whose times no user has asked for.
  bool is_in_order = false;    // It follows its timeline's earlier commands by right, not by chance.
  bool is_unreleased = false;  // It is in the timeline's list of closures to destroy.
  // If issuing it may block: its submitter calls `Timeline::issue_blocking` or waits for it, so no thread need be
  // woken.
  bool is_issued_by_submitter = false;
  Command* next = nullptr;  // In the timeline's list of parked commands, or of issued ones.
  backend::Operation operation;
  kernel_record* kernel = nullptr;
  std::span<kernel_record* const> batched_kernels;  // One of each program that `operation.batch` uses.
  void (*call)(void*) = nullptr;
  // The closure's destructor, or null. It is a user's code, so it runs on a host thread after the command completes.
  void (*destroy)(void*) = nullptr;
  Points after;  // At most one for each timeline.
  Timeline* timeline = nullptr;
  Command* next_unreleased = nullptr;
  std::unique_ptr<sanitizers::Ordering> ordering;
  const void* origin = nullptr;  // The checker's: where it was submitted.

 private:
  // A command with a destructor to run waits for its own ticket.
  void wake() noexcept override;
  void run_on_host() noexcept override;
  void run_task() noexcept;
  void free_closure() noexcept;

  Owned<Profile, rank> profile_;
  void* block_ = nullptr;  // Holds the closure if `small_closure_` does not.
  std::size_t block_size_ = 0;
  alignas(16) std::byte small_closure_[96];
};

using CommandPtr = std::unique_ptr<Command>;

}  // namespace sheaf::detail
