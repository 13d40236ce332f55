// The native events that are recorded in one stream, and the pool that they come from.
// The lane's mutex guards it, and every call is made inside a `Gpu::Call`.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "backends/cuda/gpu.hpp"

namespace sheaf::detail::cuda {

class Marks {
 public:
  explicit Marks(Gpu& gpu) : gpu_(gpu) {}

  // Marks the end of the stream, which is at `ticket`, unless that has been done. Returns false if it cannot.
  bool mark(StreamHandle stream, Ticket ticket) noexcept;

  // Timed events around an operation. The first may throw; after it, one of the other two is called.
  void start_timing(StreamHandle stream);
  void end_timing(StreamHandle stream, Ticket ticket, backend::Timing& timing) noexcept;
  void abandon_timing() noexcept;

  // The same for an operation in a graph, whose nodes record the two events. `drop_after` takes such marks back.
  std::pair<EventHandle, EventHandle> add_timed(Ticket ticket, backend::Timing& timing);
  void drop_after(Ticket ticket) noexcept;
  // An event that lasts until `destroy`, and that the caller does not record.
  EventHandle placeholder();

  // The first mark at or after the ticket, or null.
  EventHandle covering(Ticket ticket) const;

  // The newest mark, or null.
  EventHandle last() const { return marks_.empty() ? nullptr : marks_.back().event; }
  Ticket last_ticket() const { return marks_.empty() ? 0 : marks_.back().ticket; }

  // Raises `reached` to the last mark that the device has passed.
  Result query(Ticket& reached) const;

  // Returns the marks up to the ticket to the pool, and writes their timings.
  void retire(Ticket ticket) noexcept;

  // A pinned event is not recorded again, so a thread can wait for it without the lane's mutex.
  bool pin(EventHandle event) noexcept;
  void unpin(EventHandle event) noexcept;

  // Destroys the pool. All marks have been retired.
  void destroy() noexcept;

 private:
  struct Mark {
    Ticket ticket;
    EventHandle event;
    EventHandle start;  // Null unless the operation is timed.
    backend::Timing* timing;
  };

  EventHandle take(bool timed);
  void take_timed();

  Gpu& gpu_;
  std::vector<Mark> marks_;  // By ticket.
  // Untimed and timed events. These and `marks_` have room for all events there are, so nothing fails in `retire`.
  std::array<std::vector<EventHandle>, 2> spare_;
  std::size_t event_count_ = 0;
  std::vector<EventHandle> pinned_;
  Mark timed_{};
};

}  // namespace sheaf::detail::cuda
