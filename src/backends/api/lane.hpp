// A lane: a device's in-order stream of operations. The rules at the top of backend.hpp hold.
#pragma once

#include <compare>
#include <exception>

#include "backends/api/chains.hpp"
#include "backends/api/operation.hpp"

namespace sheaf::detail::backend {

// Where a lane reports.
class LaneObserver {
 public:
  // All work up to the ticket has ended, well or not. Reports may repeat and overtake each other. This may start
  // other work, so the lane holds no lock, and is not in `enqueue`, `wait_for` or `watch`.
  virtual void reached(Ticket ticket) noexcept = 0;
  // Work has failed. It comes before the report of that work's ticket.
  virtual void failed(std::exception_ptr error) noexcept = 0;
  // The lowest ticket that somebody is waiting to hear about, or the highest number there is.
  virtual Ticket awaited() const noexcept = 0;

 protected:
  ~LaneObserver() = default;
};

// Runs operations one after the other.
class Lane {
 public:
  virtual ~Lane() = default;

  // Starts the operation after those before it, without waiting for them. The operation stays valid, and is the
  // lane's to change, until its ticket has been reported. One thread at a time calls this and `wait_for`.
  // If the operation `may_block`, the core holds no lock, and the lane's other calls must not wait for this one.
  virtual void enqueue(Operation& operation) = 0;

  // Holds later operations back until `other`, a lane of the same device, has reached a ticket that it was given.
  virtual void wait_for(Lane& other, Ticket ticket) = 0;

  // Lends the calling thread towards a ticket that the lane was given: to do the work, or to block in the driver.
  // It may return before the ticket is reached.
  virtual void help(Ticket ticket) noexcept = 0;

  // Reports what has ended, without blocking.
  virtual void poll() noexcept = 0;

  // From now on the lane reports by itself, for as long as it has work up to `LaneObserver::awaited`.
  virtual void watch() noexcept = 0;

  // Null if the lane has none. Only a device that `joins_lanes` may.
  virtual Chains* chains() { return nullptr; }

  // The rest is for devices that have `Interop`.

  // The driver's stream.
  virtual void* stream() { return nullptr; }
  // Until `return_stream`, users may put work of their own on the stream, or capture it.
  virtual void share_stream() {}
  // Waits for all the work on a shared stream.
  virtual void finish_stream() {}
  // While the lane is idle: makes it share a stream that its device owns, or keep to its own again.
  virtual void borrow_stream(void* /*stream*/) noexcept {}
  virtual void return_stream() noexcept {}
};

class Partition;

// How a lane differs from an ordinary one.
struct LaneOptions {
  Partition* partition = nullptr;  // Its kernels use only these compute units.
  int priority = 0;                // The lower, the sooner its kernels start.

  auto operator<=>(const LaneOptions&) const = default;
};

}  // namespace sheaf::detail::backend
