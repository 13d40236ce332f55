#include "core/graph/recorded_queue.hpp"

#include <algorithm>

namespace sheaf::detail {

std::unique_ptr<RecordedQueue> RecordedQueue::claim(Queue& queue, std::uint64_t recorder, Graph::Nodes tail) {
  std::unique_ptr<RecordedQueue> claimed(new RecordedQueue(std::move(tail)));
  std::uint64_t nobody = 0;
  if (!queue.recorder.compare_exchange_strong(nobody, recorder, std::memory_order_relaxed)) return nullptr;
  claimed->queue_ = &queue;
  return claimed;
}

RecordedQueue::~RecordedQueue() {
  if (queue_ != nullptr) queue_->recorder.store(0, std::memory_order_relaxed);
}

void RecordedQueue::extend_tail(std::span<const std::uint64_t> nodes) {
  tail_.reserve(tail_.size() + nodes.size());
  for (const std::uint64_t node : nodes) {
    if (std::ranges::find(tail_, node) == tail_.end()) tail_.push_back(node);
  }
}

Graph::Nodes RecordedQueue::dependencies(Graph::Nodes named, bool is_barrier) const {
  if (is_barrier && named.empty()) named = loose_;  // A barrier that names nothing waits for all.
  named.insert(named.end(), tail_.begin(), tail_.end());
  return named;
}

void RecordedQueue::advance(std::uint64_t node, Graph::Nodes after, bool is_barrier) {
  if (!is_barrier && !queue_->options().is_in_order) return loose_.push_back(node);
  tail_.push_back(node);
  std::ranges::sort(after);
  const auto is_covered = [&](std::uint64_t earlier) { return std::ranges::binary_search(after, earlier); };
  std::erase_if(loose_, is_covered);
  std::erase_if(tail_, is_covered);
}

}  // namespace sheaf::detail
