// Lets a test's slow and unpunctual threads fill chains.
#pragma once

#include "core/schedule/batcher.hpp"

namespace sheaf::testing {

class LaunchWindow {
 public:
  explicit LaunchWindow(std::chrono::microseconds length) : before_(detail::Batcher::window().exchange(length)) {}
  LaunchWindow(const LaunchWindow&) = delete;
  ~LaunchWindow() { detail::Batcher::window() = before_; }

 private:
  std::chrono::microseconds before_;
};

}  // namespace sheaf::testing
