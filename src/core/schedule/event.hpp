// A point that a user holds. It holds neither its command nor what that depended on, so chains cannot recurse.
#pragma once

#include "core/object/error_sink.hpp"
#include "core/schedule/command.hpp"
#include "core/schedule/timeline.hpp"

namespace sheaf::detail {

class Event final : public Object, public blocks::Pooled {
 public:
  static constexpr Rank rank = Rank::queue;

  explicit Event(ErrorSink& sink) noexcept : Object(Kind::event), sink(sink) {}
  ~Event() override {
    if (point && !shares_point) point.timeline->forget(point.ticket);
  }

  void describe(Description& description) const override { description.holds(sink.get()); }

  // Set by the submission, before anybody else has the event.
  Point point;
  Points after;               // The places of what the command depended on.
  bool shares_point = false;  // It is another event's twin, and not among the command's observers.
  std::uint64_t node = 0;     // If the command was recorded and not run, the handle of its node in a graph.
  Owned<ErrorSink, rank> sink;
  Owned<Profile, rank> profile;  // Null unless the queue profiles.
};

}  // namespace sheaf::detail
