// A queue whose commands become a graph's nodes instead of running: its claim on the queue, and what its next node
// comes after. SYCL's recording and HIP's capture are both made of these. The owner guards it, and keeps the queue
// alive.
#pragma once

#include <memory>
#include <span>

#include "core/graph/graph.hpp"

namespace sheaf::detail {

class RecordedQueue {
 public:
  // Null if somebody is recording the queue already. `recorder` is not zero, and goes in `Queue::recorder`.
  static std::unique_ptr<RecordedQueue> claim(Queue& queue, std::uint64_t recorder, Graph::Nodes tail = {});
  RecordedQueue(const RecordedQueue&) = delete;
  ~RecordedQueue();

  // What all of its later nodes come after.
  const Graph::Nodes& tail() const { return tail_; }
  void set_tail(Graph::Nodes tail) noexcept { tail_ = std::move(tail); }
  void extend_tail(std::span<const std::uint64_t> nodes);

  // What a command comes after that itself names these nodes.
  Graph::Nodes dependencies(Graph::Nodes named, bool is_barrier) const;
  // The command has become a node, with those dependencies. A barrier, or any node of an in-order queue, takes their
  // place in the tail. What has joined that meanwhile stays.
  void advance(std::uint64_t node, Graph::Nodes after, bool is_barrier);

 private:
  explicit RecordedQueue(Graph::Nodes tail) : tail_(std::move(tail)) {}

  Queue* queue_ = nullptr;
  Graph::Nodes tail_;
  Graph::Nodes loose_;  // The nodes since the last barrier.
};

}  // namespace sheaf::detail
