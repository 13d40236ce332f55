#include "core/object/host_threads.hpp"

#include <utility>

#include "support/error.hpp"

namespace sheaf::detail {
namespace {

using namespace std::chrono_literals;

constexpr unsigned prompt_jobs = 8;  // This many start at once.
constexpr auto patience = 250us;     // The rest wait this long for one of those to end.
constexpr auto idle_life = 1s;

enum class Role { outsider, in_job, finishing };
thread_local Role role = Role::outsider;

}  // namespace

void HostThreads::post(HostJob& job) noexcept {
  const std::lock_guard lock(mutex_);
  const bool had_jobs = !jobs_.empty();
  jobs_.push(job);
  has_jobs_.store(true, std::memory_order_relaxed);
  if (!had_jobs || searching_ + sleeping_ == 0) rouse();
}

void HostThreads::about_to_finish() noexcept {
  const std::lock_guard lock(mutex_);
  role = Role::finishing;
  ++searching_;
}

void HostThreads::wait_until_idle(Clock::time_point deadline) noexcept {
  const unsigned own = role == Role::outsider ? 0 : 1;
  std::unique_lock lock(mutex_);
  is_quieter_.wait_until(lock, deadline, [&] { return jobs_.empty() && busy_ <= own; });
}

void HostThreads::stop_idle() noexcept {
  std::unique_lock lock(mutex_);
  ++stopping_;
  has_job_.notify_all();
  is_quieter_.wait_for(lock, 100ms, [&] { return searching_ + sleeping_ == 0; });
  --stopping_;
  const std::optional<pthread_t> ended = std::exchange(last_ended_, std::nullopt);
  lock.unlock();
  if (ended) pthread_join(*ended, nullptr);
}

// Sees to it that some thread which is not in a job will look at the waiting ones.
void HostThreads::rouse() {
  if (searching_ != 0) return;
  if (sleeping_ != 0) return has_job_.notify_one();
  if (start_thread(*this, "sheaf-host")) {
    ++searching_;
  } else if (busy_ == 0) {
    fatal("the system has no thread left to run host tasks on");
  }
}

void HostThreads::run_thread() noexcept {
  std::unique_lock lock(mutex_);
  while (HostJob* job = next_job(lock)) {
    --searching_;
    ++busy_;
    if (!jobs_.empty()) rouse();
    lock.unlock();
    role = Role::in_job;
    job->run_on_host();
    lock.lock();
    if (role != Role::finishing) ++searching_;
    if (--busy_ <= 1) is_quieter_.notify_all();
  }
  --searching_;
  const std::optional<pthread_t> previous = std::exchange(last_ended_, pthread_self());
  is_quieter_.notify_all();
  lock.unlock();
  if (previous) pthread_join(*previous, nullptr);
}

// Returns null when the thread should end.
HostJob* HostThreads::next_job(std::unique_lock<std::mutex>& lock) {
  if (jobs_.empty() && searching_ == 1) {
    lock.unlock();
    for (Spin spin; !has_jobs_.load(std::memory_order_relaxed) && spin.again();) {
    }
    lock.lock();
  }
  for (const Clock::time_point idle_since = Clock::now();;) {
    const Clock::time_point now = Clock::now();
    if (!jobs_.empty() && (busy_ < prompt_jobs || now >= last_start_ + patience)) {
      last_start_ = now;
      HostJob& job = jobs_.pop();
      has_jobs_.store(!jobs_.empty(), std::memory_order_relaxed);
      return &job;
    }
    if (jobs_.empty() && (stopping_ != 0 || now >= idle_since + idle_life)) return nullptr;
    --searching_;
    ++sleeping_;
    has_job_.wait_until(lock, jobs_.empty() ? idle_since + idle_life : last_start_ + patience);
    --sleeping_;
    ++searching_;
  }
}

}  // namespace sheaf::detail
