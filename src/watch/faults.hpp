// Reports each fault the first time that a stack commits it, and counts the others.
#pragma once

#include <map>
#include <mutex>
#include <string_view>

#include "watch/channel.hpp"
#include "watch/stacks.hpp"

namespace sheaf::detail::watch {

class Faults {
 public:
  Faults(Channel& channel, Stacks& stacks) : channel_(channel), stacks_(stacks) {}

  // For a fault of the caller's. `explain(fault)` gives it its message and its other sites.
  template <class Explain>
  void report(std::string_view name, Explain explain) {
    const Stack* stack = stacks_.capture();
    const std::lock_guard lock(mutex_);
    if (const auto known = indices_.find({name, stack}); known != indices_.end()) return void(++counts_[known->second]);
    journal::Fault fault{std::string(name), "", false, {{"at", addresses_of(stack)}}};
    explain(fault);
    counts_.push_back(1);
    indices_[{name, stack}] = counts_.size() - 1;
    has_error_ |= !fault.is_note;
    channel_.start();
    if (channel_.send(fault) == Channel::Verdict::unheard) warn(fault.name + ": " + fault.message);
  }

  std::vector<journal::Number> counts() {
    const std::lock_guard lock(mutex_);
    return counts_;
  }

  bool has_error() {
    const std::lock_guard lock(mutex_);
    return has_error_;
  }

 private:
  Channel& channel_;
  Stacks& stacks_;
  std::mutex mutex_;
  std::map<std::pair<std::string_view, const Stack*>, std::size_t> indices_;
  std::vector<journal::Number> counts_;
  bool has_error_ = false;
};

// Does nothing if the stack is null.
inline void add_site(journal::Fault& fault, const char* label, const Stack* stack) {
  if (stack != nullptr) fault.sites.push_back({label, addresses_of(stack)});
}

}  // namespace sheaf::detail::watch
