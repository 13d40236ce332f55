// Lets threads into a driver until the process exits, and lets `exit` wait for those that are inside.
#pragma once

#include <atomic>
#include <cstdint>

#include "support/error.hpp"
#include "support/waiting.hpp"

namespace sheaf::detail::backend {

class DriverGate {
 public:
  // Holds the gate open, if it was open.
  class Pass {
   public:
    explicit Pass(DriverGate& gate) : gate_(gate), admitted_((gate.state_.fetch_add(1) & closed) == 0) {}
    Pass(const Pass&) = delete;
    ~Pass() {
      if (gate_.state_.fetch_sub(1) == closed + 1) futex_wake(&gate_.state_);
    }

    explicit operator bool() const { return admitted_; }

    void require() const {
      if (!admitted_) throw Error(Fault::shut_down, "the process is exiting, and the device's driver has been closed");
    }

   private:
    DriverGate& gate_;
    bool admitted_;
  };

  // Returns when nobody is inside, with true for the first caller, who then has the driver to itself.
  bool close() {
    const bool first = (state_.fetch_or(closed) & closed) == 0;
    for (std::uint32_t seen = 0; (seen = state_.load()) != closed;) futex_wait(state_, seen);
    return first;
  }

 private:
  static constexpr std::uint32_t closed = 1U << 31;
  // The `closed` bit, and the number of passes. Sequentially consistent: it is nothing beside a driver's call.
  std::atomic<std::uint32_t> state_{0};
};

}  // namespace sheaf::detail::backend
