// Where each of a face's handles was made and destroyed, for when a stale one is refused.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <string_view>

#include "support/text.hpp"
#include "watch/faults.hpp"

namespace sheaf::detail::watch {

class Handles {
 public:
  using Key = std::pair<std::uint64_t, std::string_view>;  // The value and the type.

  void made(Key key, const Stack* stack) {
    const std::lock_guard lock(mutex_);
    lives_[key] = {stack};
  }

  void destroyed(Key key, const Stack* stack) {
    const std::lock_guard lock(mutex_);
    lives_[key].destroyed = stack;
    ended_.push_back(key);
    if (ended_.size() <= most_ended) return;
    const auto oldest = lives_.find(ended_.front());
    if (oldest != lives_.end() && oldest->second.destroyed != nullptr) lives_.erase(oldest);
    ended_.pop_front();
  }

  void report_refusal(Key key, Faults& faults) {
    const Life life = life_of(key);
    faults.report("stale-handle", [&](journal::Fault& fault) {
      fault.message =
          std::string(key.second) + " " + format_address(reinterpret_cast<const void*>(key.first)) +
          (life.destroyed != nullptr ? " was used after it had been destroyed" : " is not a live handle of that type");
      add_site(fault, "created at", life.made);
      add_site(fault, "destroyed at", life.destroyed);
    });
  }

 private:
  static constexpr std::size_t most_ended = 16384;

  struct Life {
    const Stack* made = nullptr;
    const Stack* destroyed = nullptr;
  };

  Life life_of(Key key) {
    const std::lock_guard lock(mutex_);
    const auto found = lives_.find(key);
    return found != lives_.end() ? found->second : Life{};
  }

  std::mutex mutex_;
  std::map<Key, Life> lives_;
  std::deque<Key> ended_;
};

}  // namespace sheaf::detail::watch
