// A set of devices that share allocations and instances of device globals.
#pragma once

#include <mutex>
#include <vector>

#include "core/object/backlog.hpp"
#include "core/object/error_sink.hpp"
#include "core/object/object.hpp"
#include "core/object/point.hpp"
#include "core/program/modules.hpp"
#include "core/program/variables.hpp"

namespace sheaf::detail {

class Device;

class Context final : public Object {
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
  // The modules that are bound to this context's variables.
  Modules& modules() { return modules_; }
  // Frees the variables and modules that came from a library.
  void withdraw(const Library& library) noexcept;

  // The timelines that work for the context. Each holds a reference to it.
  void add_timeline(Timeline& timeline);
  void remove_timeline(Timeline& timeline) noexcept;
  // Counts those that have been let go.
  Backlog& draining() { return draining_; }

  // The end of each timeline that has work to do.
  Points busy_points();
  // The end of each timeline that works for a queue.
  Points points_of(std::uint64_t queue_id);

 private:
  const std::uint64_t id_ = new_id();
  const std::vector<Device*> devices_;
  const ErrorHandler handler_;
  std::vector<std::unique_ptr<Variables>> variables_;  // One for each device.
  Modules modules_;
  Backlog draining_;

  std::mutex mutex_;
  std::vector<Timeline*> timelines_;
};

}  // namespace sheaf::detail
