// Counts who may still wait for each of a timeline's latest tickets: its event, and buffers that it was the last to
// use. A lane has to tell only those tickets from later ones, which costs it a native event each.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "backends/api/operation.hpp"

namespace sheaf::detail {

class ObservedTickets {
 public:
  // How many of the latest tickets are known.
  static constexpr std::size_t capacity = 128;

  // Tickets are added in order, by one thread at a time.
  void add(Ticket ticket, std::uint16_t observers) {
    slots_[ticket % capacity].store(tag_of(ticket) | observers, std::memory_order_relaxed);
  }

  // One observer has gone.
  void forget(Ticket ticket) {
    std::atomic<std::uint64_t>& slot = slots_[ticket % capacity];
    std::uint64_t word = slot.load(std::memory_order_relaxed);
    while (observes(word, ticket) && !slot.compare_exchange_weak(word, word - 1, std::memory_order_relaxed)) {
    }
  }

  bool contains(Ticket ticket) const {
    return observes(slots_[ticket % capacity].load(std::memory_order_relaxed), ticket);
  }

 private:
  static constexpr std::uint64_t tag_of(Ticket ticket) { return ticket << 16; }
  static constexpr bool observes(std::uint64_t word, Ticket ticket) {
    return word > tag_of(ticket) && word <= (tag_of(ticket) | UINT16_MAX);
  }

  // A ticket and its count. Relaxed: a count that is out of date is too high, which only costs a native event.
  std::array<std::atomic<std::uint64_t>, capacity> slots_{};
};

}  // namespace sheaf::detail
