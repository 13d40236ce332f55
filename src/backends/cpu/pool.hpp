// The CPU's worker threads. They start when first needed, spin briefly when they run out of work, and then sleep.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "support/fifo.hpp"

namespace sheaf::detail::cpu {

// Work for a worker. Tasks are never destroyed while the pool may hold them.
class Task {
 public:
  // Returns whether the worker should keep an eye on this task while it has nothing else to do. If so, it calls
  // `run` again when `has_work` says so, and `unwatch` when it turns away.
  virtual bool run() noexcept = 0;
  virtual bool has_work() const noexcept { return false; }
  virtual void unwatch() noexcept {}

  Task* next_task = nullptr;

 protected:
  ~Task() = default;
};

class Pool {
 public:
  enum class Choice {
    warmest,  // The worker that was busy last, which is probably still spinning.
    coldest,  // A new worker, or the one that has been idle longest.
  };

  // If there are `processors`, the workers keep to them.
  Pool(unsigned size, Choice choice, std::vector<unsigned> processors = {});
  ~Pool();

  unsigned size() const { return static_cast<unsigned>(workers_.size()); }
  bool is_confined() const { return !processors_.empty(); }

  // Has a worker run the task, as soon as one is free. The task must not be in the backlog already.
  void post(Task& task) noexcept;
  // Has a worker run the task if one is free now. The same task may be offered many times over.
  bool offer(Task& task) noexcept;

  // Hints, read without the lock.
  bool has_free_worker() const { return free_count_.load(std::memory_order_relaxed) != 0; }
  bool has_backlog() const { return backlog_count_.load(std::memory_order_relaxed) != 0; }

  // Ends the threads that have nothing to do, and waits for them.
  void stop_idle() noexcept;

 private:
  class Worker;

  bool dispatch(Task& task, bool may_queue) noexcept;
  Worker* take_free_worker();
  Task& take_from_backlog();
  Task* check_in(Worker& worker);
  bool check_out(Worker& worker);
  void update_free_count();

  const Choice choice_;
  const std::vector<unsigned> processors_;
  std::vector<std::unique_ptr<Worker>> workers_;

  std::mutex mutex_;
  // Both have room for all workers from the start.
  std::vector<Worker*> idle_;
  std::vector<Worker*> unstarted_;
  Fifo<Task, &Task::next_task> backlog_;
  // Written under the mutex; relaxed, because a stale value only delays a decision.
  std::atomic<unsigned> free_count_{0};
  std::atomic<unsigned> backlog_count_{0};
};

}  // namespace sheaf::detail::cpu
