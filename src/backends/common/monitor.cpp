#include "backends/common/monitor.hpp"

#include <algorithm>
#include <utility>

#include "support/error.hpp"
#include "support/waiting.hpp"

namespace sheaf::detail::backend {

void Monitor::watch(Subject& subject) noexcept {
  const std::lock_guard lock(mutex_);
  if (is_stopping_ || subject.is_listed_) return;
  list(subject);
  has_news_ = true;
  if (!thread_) thread_ = start_thread(*this, "sheaf-monitor");
  if (!thread_) fatal("the system has no thread left to watch a device with");
  changed_.notify_one();
}

void Monitor::stop() noexcept {
  std::unique_lock lock(mutex_);
  is_stopping_ = true;
  changed_.notify_one();
  const std::optional<pthread_t> thread = std::exchange(thread_, std::nullopt);
  lock.unlock();
  if (thread) pthread_join(*thread, nullptr);
}

void Monitor::list(Subject& subject) {
  if (!std::exchange(subject.is_listed_, true)) subjects_.push(subject);
}

void Monitor::run_thread() noexcept {
  using namespace std::chrono_literals;
  std::unique_lock lock(mutex_);
  Clock::time_point last_news;
  for (;;) {
    changed_.wait(lock, [&] { return is_stopping_ || !subjects_.empty(); });
    if (is_stopping_) return;
    if (std::exchange(has_news_, false)) last_news = Clock::now();
    for (auto round = std::exchange(subjects_, {}); !round.empty();) {
      Subject& subject = round.pop();
      subject.is_listed_ = false;
      lock.unlock();
      const bool is_awaited = subject.look();
      lock.lock();
      if (is_awaited) list(subject);
    }
    const Clock::duration quiet = Clock::now() - last_news;
    if (quiet > 50us && !has_news_) changed_.wait_for(lock, std::min<Clock::duration>(quiet / 16, 500us));
  }
}

}  // namespace sheaf::detail::backend
