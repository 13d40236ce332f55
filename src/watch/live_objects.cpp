// The ledger, as users' tests see it.
#include <sheaf/live_objects.hpp>

#include <stdexcept>

#include "core/object/ledger.hpp"
#include "core/process/shutdown.hpp"

namespace sheaf {

std::uint64_t object_counts::total() const {
  std::uint64_t sum = 0;
  for (const object_count& count : counts_) sum += count.live();
  return sum;
}

std::uint64_t object_counts::operator[](std::string_view kind) const {
  std::string kinds;
  for (const object_count& count : counts_) {
    if (count.kind == kind) return count.live();
    kinds.append(kinds.empty() ? "" : ", ").append(count.kind);
  }
  throw std::invalid_argument("'" + std::string(kind) + "' is not a kind of object. The kinds are " + kinds);
}

std::string object_counts::to_string() const {
  std::string text;
  for (const object_count& count : counts_) {
    if (count.live() == 0) continue;
    text.append(text.empty() ? "" : ", ").append(count.kind).append(": ").append(std::to_string(count.live()));
  }
  return text.empty() ? "none" : text;
}

object_counts live_objects(when moment) {
  if (moment == when::settled) detail::settle();
  std::vector<object_count> counts;
  for (const detail::ledger::Count& count : detail::ledger::read()) {
    counts.push_back({detail::name_of(static_cast<detail::Kind>(counts.size())), count.created, count.destroyed});
  }
  return object_counts(std::move(counts));
}

}  // namespace sheaf
