// A set of devices that share allocations and instances of device globals.
#pragma once

#include <mutex>
#include <vector>

#include "core/object/backlog.hpp"
#include "core/object/error_sink.hpp"
#include "core/object/host_threads.hpp"
#include "core/object/object.hpp"
#include "core/program/variables.hpp"
#include "core/schedule/context_progress.hpp"
#include "core/schedule/timeline.hpp"

namespace sheaf::detail {

class Context final : public Object, private HostJob {
 public:
  static constexpr Rank rank = Rank::context;

  // The devices are of one platform.
  Context(std::vector<Device*> devices, ErrorHandler handler, Kind kind = Kind::context);
  ~Context() override;

  const std::vector<Device*>& devices() const { return devices_; }
  bool has(const Device& device) const;
  const ErrorHandler& handler() const { return handler_; }

  void describe(Description& description) const override;

  Variables& variables(const Device& device);
  // Frees the variables that came from a library.
  void withdraw(const Library& library) noexcept;

  // The timelines that work for the context. Each holds a reference to it, and is active at first.
  void add_timeline(Timeline& timeline);
  void remove_timeline(Timeline& timeline) noexcept;
  // Called, with the timeline locked, when it gets work and is not active: see `note_work`.
  void activate(Timeline& timeline) noexcept;
  // Counts those that have been let go.
  Backlog& draining() { return draining_; }

  // The end of each timeline that has work to do.
  Points busy_points();
  // The end of each timeline that works for a queue.
  Points points_of(QueueId queue);
  bool is_busy_except(const Timeline& timeline);
  // Appends the work that has come since the last call. It looks only at the active timelines, and one that has had no
  // work meanwhile stops being active.
  ContextProgress& note_work();

  // Drops a reference without destroying the context on this thread: that may block, or run a user's code.
  void release_without_blocking() noexcept;

 private:
  void run_on_host() noexcept override { release(); }
  void swap_places(std::size_t one, std::size_t other) noexcept;

  const std::uint64_t id_ = new_id();
  const std::vector<Device*> devices_;
  const ErrorHandler handler_;
  std::vector<std::unique_ptr<Variables>> variables_;  // One for each device.
  const std::shared_ptr<ContextProgress> progress_ = std::make_shared<ContextProgress>();
  Backlog draining_;

  std::mutex mutex_;
  std::vector<Timeline*> timelines_;  // The active ones come first.
  std::size_t active_count_ = 0;
};

}  // namespace sheaf::detail
