// A position in a timeline: all that anybody outside the scheduler knows of a command.
//
// Timelines are never destroyed and their tickets never go back, so a point owns nothing and cannot dangle.
#pragma once

#include <boost/container/small_vector.hpp>

#include "backends/api/operation.hpp"

namespace sheaf::detail {

class Timeline;

struct Point {
  Timeline* timeline = nullptr;  // Null for a point that is complete from the start.
  Ticket ticket = 0;

  explicit operator bool() const { return timeline != nullptr; }
  bool operator==(const Point&) const = default;
};

using Points = boost::container::small_vector<Point, 2>;

}  // namespace sheaf::detail
