// A thread that polls lanes on behalf of whoever is not waiting for them: parked commands, deferred frees, closures.
//
// Drivers' callbacks would hold the stream up, may not call the driver, and are not made after a fault. The thread
// runs only while something is awaited, and polls less often the longer that takes.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>

#include "support/fifo.hpp"
#include "support/threads.hpp"

namespace sheaf::detail::backend {

class Monitor final : private ThreadBody {
 public:
  class Subject {
   public:
    // Polls, and returns whether something is still awaited.
    virtual bool look() noexcept = 0;

   protected:
    ~Subject() = default;

   private:
    friend class Monitor;
    Subject* next_ = nullptr;
    bool is_listed_ = false;
  };

  // Looks at the subject at least once more, and then for as long as it asks.
  void watch(Subject& subject) noexcept;
  // Ends the thread for good.
  void stop() noexcept;

 private:
  void run_thread() noexcept override;
  void list(Subject& subject);

  std::mutex mutex_;
  std::condition_variable changed_;
  Fifo<Subject, &Subject::next_> subjects_;
  std::optional<pthread_t> thread_;
  bool has_news_ = false;
  bool is_stopping_ = false;
};

}  // namespace sheaf::detail::backend
