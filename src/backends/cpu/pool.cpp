#include "backends/cpu/pool.hpp"

#include <sched.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "backends/cpu/floating_point.hpp"
#include "support/error.hpp"
#include "support/threads.hpp"
#include "support/waiting.hpp"

namespace sheaf::detail::cpu {

constexpr const char* no_threads = "the system has no thread left to run kernels on";

// If the system refuses, the pool's size still limits what it takes.
static void keep_to(const std::vector<unsigned>& processors) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  for (const unsigned processor : processors) CPU_SET(processor, &mask);
  sched_setaffinity(0, sizeof(mask), &mask);
}

class Pool::Worker final : public ThreadBody {
 public:
  explicit Worker(Pool& pool) : pool_(pool) {}

  // The caller has taken this worker off the pool's lists. A null task ends the thread.
  void deliver(Task* task) {
    task_ = task;
    if (state_.exchange(delivered, std::memory_order_release) == asleep) futex_wake(&state_);
  }

  bool start(Task& task) {
    task_ = &task;
    state_.store(delivered, std::memory_order_relaxed);
    const std::optional<pthread_t> started = start_thread(*this, "sheaf-worker");
    thread_ = started.value_or(pthread_t{});
    return started.has_value();
  }

  void join() const { pthread_join(thread_, nullptr); }

  void run_thread() noexcept override {
    if (pool_.is_confined()) keep_to(pool_.processors_);
    [[maybe_unused]] const DefaultFloatingPoint floating_point;
    for (Task* task = receive(); task != nullptr;) {
      Task* watched = task->run() ? task : nullptr;
      task = pool_.check_in(*this);
      if (task == nullptr) {
        task = idle(watched);
      } else if (watched != nullptr) {
        watched->unwatch();
      }
    }
  }

 private:
  enum : std::uint32_t { empty, asleep, delivered };

  Task* idle(Task* watched) {
    // Looking seldom leaves the submitter its cache lines. Looking twice leaves the work to a thread that is about
    // to wait for it, and has it in its cache.
    constexpr unsigned rounds_per_look = 32;
    bool seen = false;
    for (Spin spin; state_.load(std::memory_order_relaxed) != delivered && spin.again();) {
      if (watched == nullptr || spin.rounds() % rounds_per_look != 0) continue;
      const bool seen_before = std::exchange(seen, watched->has_work());
      if (seen && seen_before && pool_.check_out(*this)) return watched;
    }
    if (watched != nullptr) watched->unwatch();
    return receive();
  }

  Task* receive() {
    std::uint32_t expected = empty;
    state_.compare_exchange_strong(expected, asleep, std::memory_order_relaxed);
    while (state_.load(std::memory_order_acquire) != delivered) futex_wait(state_, asleep);
    state_.store(empty, std::memory_order_relaxed);
    return task_;
  }

  Pool& pool_;
  pthread_t thread_{};
  // `delivered` publishes `task_` (release, acquire). Only the worker writes the other two states.
  alignas(cache_line) std::atomic<std::uint32_t> state_{empty};
  Task* task_ = nullptr;
};

Pool::Pool(unsigned size, Choice choice, std::vector<unsigned> processors)
    : choice_(choice), processors_(std::move(processors)), free_count_(size) {
  idle_.reserve(size);
  for (unsigned index = 0; index < size; ++index) {
    unstarted_.push_back(workers_.emplace_back(std::make_unique<Worker>(*this)).get());
  }
}

Pool::~Pool() {
  while (unstarted_.size() != workers_.size()) stop_idle();
}

void Pool::post(Task& task) noexcept { dispatch(task, true); }

bool Pool::offer(Task& task) noexcept { return has_free_worker() && dispatch(task, false); }

bool Pool::dispatch(Task& task, bool may_queue) noexcept {
  std::unique_lock lock(mutex_);
  if (!unstarted_.empty() && (idle_.empty() || choice_ == Choice::coldest)) {
    if (unstarted_.back()->start(task)) {
      unstarted_.pop_back();
      update_free_count();
      return true;
    }
    if (may_queue && unstarted_.size() == workers_.size()) fatal(no_threads);
  }
  if (Worker* worker = take_free_worker()) {
    lock.unlock();
    worker->deliver(&task);
    return true;
  }
  if (may_queue) {
    backlog_.push(task);
    backlog_count_.fetch_add(1, std::memory_order_relaxed);
  }
  return may_queue;
}

Pool::Worker* Pool::take_free_worker() {
  if (idle_.empty()) return nullptr;
  const auto place = choice_ == Choice::warmest ? idle_.end() - 1 : idle_.begin();
  Worker* worker = *place;
  idle_.erase(place);
  update_free_count();
  return worker;
}

Task& Pool::take_from_backlog() {
  backlog_count_.fetch_sub(1, std::memory_order_relaxed);
  return backlog_.pop();
}

Task* Pool::check_in(Worker& worker) {
  const std::lock_guard lock(mutex_);
  if (!backlog_.empty()) return &take_from_backlog();
  idle_.push_back(&worker);
  update_free_count();
  return nullptr;
}

bool Pool::check_out(Worker& worker) {
  const std::lock_guard lock(mutex_);
  const auto place = std::find(idle_.rbegin(), idle_.rend(), &worker);
  if (place == idle_.rend()) return false;
  idle_.erase(std::next(place).base());
  update_free_count();
  return true;
}

void Pool::update_free_count() {
  free_count_.store(static_cast<unsigned>(idle_.size() + unstarted_.size()), std::memory_order_relaxed);
}

void Pool::stop_idle() noexcept {
  using namespace std::chrono_literals;
  // A worker that has just reported its last ticket is not idle yet, but will be in a moment.
  const Clock::time_point deadline = Clock::now() + 20ms;
  std::unique_lock lock(mutex_);
  while (unstarted_.size() != workers_.size() && Clock::now() < deadline) {
    Worker* worker = take_free_worker();
    lock.unlock();
    if (worker != nullptr) {
      worker->deliver(nullptr);
      worker->join();
    } else {
      std::this_thread::yield();
    }
    lock.lock();
    if (worker == nullptr) continue;
    // Work that arrived meanwhile may have found nobody to take it.
    if (backlog_.empty()) {
      unstarted_.push_back(worker);
      update_free_count();
    } else if (!worker->start(take_from_backlog())) {
      fatal(no_threads);
    }
  }
}

}  // namespace sheaf::detail::cpu
