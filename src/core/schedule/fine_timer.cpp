#include "core/schedule/fine_timer.hpp"

#include <sys/prctl.h>

#include <algorithm>
#include <thread>
#include <utility>

namespace sheaf::detail {

void FineTimer::add(Client& client) noexcept {
  const std::lock_guard lock(mutex_);
  clients_.push(client);
  if (!std::exchange(is_running_, true)) host_threads().post(*this);
}

void FineTimer::run_on_host() noexcept {
  prctl(PR_SET_TIMERSLACK, 1);  // By default a sleep may last 50 µs longer than it was asked to.
  std::unique_lock lock(mutex_);
  while (!clients_.empty()) {
    Clock::time_point next = Clock::now() + interval;
    for (auto round = std::exchange(clients_, {}); !round.empty();) {
      Client& client = round.pop();
      lock.unlock();
      const bool stays = Clock::now() < client.deadline_.load(std::memory_order_relaxed) || client.on_deadline();
      lock.lock();
      if (!stays) continue;
      clients_.push(client);
      next = std::min(next, client.deadline_.load(std::memory_order_relaxed));
    }
    lock.unlock();
    std::this_thread::sleep_until(next);
    lock.lock();
  }
  is_running_ = false;
  prctl(PR_SET_TIMERSLACK, 0);
}

}  // namespace sheaf::detail
