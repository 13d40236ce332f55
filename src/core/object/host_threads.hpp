// The threads that run what may block: host tasks, the destructors of what commands own, and slow calls of a driver.
//
// Such code may block on anything, so it never shares a thread with kernels. A few jobs run at once; whenever a job
// has waited a moment and none has been started meanwhile, it gets one more thread.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>

#include "core/object/per_process.hpp"
#include "support/fifo.hpp"
#include "support/threads.hpp"
#include "support/waiting.hpp"

namespace sheaf::detail {

class HostJob {
 public:
  virtual void run_on_host() noexcept = 0;

  HostJob* next_job = nullptr;

 protected:
  ~HostJob() = default;
};

class HostThreads final : private ThreadBody {
 public:
  void post(HostJob& job) noexcept;

  // The calling job promises to end without blocking, so a job that it posts need not wake another thread.
  void about_to_finish() noexcept;

  // Returns when no job but the caller's own is waiting or running, or at the deadline.
  void wait_until_idle(Clock::time_point deadline) noexcept;

  // Ends the threads that have nothing to do, and waits for them.
  void stop_idle() noexcept;

 private:
  void run_thread() noexcept override;
  HostJob* next_job(std::unique_lock<std::mutex>& lock);
  void rouse();

  std::mutex mutex_;
  std::condition_variable has_job_;
  std::condition_variable is_quieter_;
  Fifo<HostJob, &HostJob::next_job> jobs_;
  std::atomic<bool> has_jobs_{false};  // For spinning threads. Relaxed: they then take the mutex.
  Clock::time_point last_start_;
  unsigned busy_ = 0;       // Threads in a job.
  unsigned searching_ = 0;  // Threads that will look at `jobs_` without being told to.
  unsigned sleeping_ = 0;
  unsigned stopping_ = 0;  // Callers of `stop_idle`.
  // Each thread that ends joins the one that ended before it.
  std::optional<pthread_t> last_ended_;
};

inline HostThreads& host_threads() { return per_process<HostThreads>(); }

}  // namespace sheaf::detail
