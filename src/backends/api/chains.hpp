// For lanes whose driver takes a row of launches as one graph, at far less than they cost singly. The core's `Batcher`
// decides when. The rules at the top of backend.hpp hold.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "backends/api/operation.hpp"

namespace sheaf::detail::backend {

// What is the same each time that a chain runs one of its launches.
struct ChainLink {
  const Function* function = nullptr;  // Null for a copy.
  std::size_t closure_size = 0;
  bool is_timed = false;
  bool is_call = false;  // It stands for a library's call, between chains. No back end is given one.

  static ChainLink of(const Operation& launch) {
    return {launch.function, launch.closure_size, launch.timing != nullptr};
  }
  bool operator==(const ChainLink&) const = default;
};

// Kernels in a row, which get their closures and shapes anew for each run. It is destroyed before their modules are,
// but maybe while it is running, or after `Device::close`.
class Chain {
 public:
  virtual ~Chain() = default;
};

// One thread at a time calls these and `Lane::enqueue`. None of them reports to the lane's observer.
class Chains {
 public:
  // A copy that does not block is offered too, and counts as a launch below.
  virtual bool can_chain(const Operation& launch) noexcept = 0;
  virtual std::unique_ptr<Chain> make_chain(std::span<const ChainLink> links) = 0;

  // As `Lane::enqueue` for each launch in turn, all or none. They match the chain's links, or if none of those is
  // timed its first few. Only the last one's ticket need be told from later ones.
  virtual void enqueue_chain(Chain& chain, std::span<Operation* const> launches) = 0;

  // Takes the ticket of a launch that could not be enqueued. It is reached with the one before it.
  virtual void skip(Ticket ticket) noexcept = 0;

  // Whether the driver says that some of the lane's work has yet to end.
  virtual bool is_busy() noexcept = 0;

 protected:
  ~Chains() = default;
};

}  // namespace sheaf::detail::backend
