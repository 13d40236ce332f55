// A HIP event: the place where it was last recorded.
#pragma once

#include <mutex>

#include "core/schedule/queue.hpp"
#include "faces/hip/device.hpp"

namespace sheaf::detail::hip {

class HipEvent final : public Object {
 public:
  static constexpr Rank rank = Rank::queue;
  static constexpr handles::Type handle_type = event_handle;

  struct Place {
    Point point;                   // Null before the first record.
    Owned<Profile, rank> profile;  // Null unless the event is timed.
    Owned<ErrorSink, rank> sink;
    // If it was recorded in a capturing stream: the capture's id, and what the stream had come to.
    std::uint64_t capture = 0;
    std::vector<std::uint64_t> nodes{};
  };

  HipEvent(HipDevice& owner, bool timed) : Object(Kind::hipEvent_t), device(owner), is_timed(timed) {}

  Place place() const;
  void move_to(Place place);
  // Makes a command the event's marker. Returns where its time will be, if the event is timed.
  Ref<Profile> prepare(Command& marker) const;

  HipDevice& device;
  const bool is_timed;
  Handle<HipEvent> handle{*this};

 private:
  mutable std::mutex mutex_;
  Place place_;
};

SHEAF_HIP_HANDLE(HipEvent, hipEvent_t, hipErrorInvalidHandle);

// The stream is running. The event also comes after the points.
void record_event(HipEvent& event, Stream& stream, const Points& after);

}  // namespace sheaf::detail::hip
