#include "core/schedule/timelines.hpp"

#include <algorithm>
#include <utility>

namespace sheaf::detail {

Timeline& Timelines::take(Device& device, backend::LaneOptions options) {
  const std::lock_guard lock(mutex_);
  Timeline*& spare = spare_[{&device, options}];
  if (spare != nullptr) return *std::exchange(spare, spare->next_spare);
  const sanitizers::Hidden hidden;
  auto* made = new Timeline(device, options);
  made->next_in_process = first_.load(std::memory_order_relaxed);
  first_.store(made, std::memory_order_release);
  return *made;
}

void Timelines::give_back(Timeline& timeline) noexcept {
  const std::lock_guard lock(mutex_);
  timeline.next_spare = std::exchange(spare_[{&timeline.device(), timeline.options()}], &timeline);
}

bool Timelines::is_idle(const Device& device) const {
  for (const Timeline& timeline : *this) {
    if (&timeline.device() == &device && !timeline.is_idle()) return false;
  }
  return true;
}

std::array<ledger::Count, kind_count> count_objects() {
  std::array counts = ledger::read();
  ledger::Count& commands = counts[static_cast<std::size_t>(Kind::command)];
  for (const Timeline& timeline : timelines()) {
    // A command can complete before its submission has returned.
    const Ticket completed = timeline.completed();
    commands.destroyed += completed;
    commands.created += std::max(completed, timeline.end().ticket);
  }
  return counts;
}

}  // namespace sheaf::detail
