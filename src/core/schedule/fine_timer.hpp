// Keeps deadlines that are tens of microseconds away. Waking a thread takes longer than that, so for as long as anybody
// is a client, one host thread looks at the clock at short intervals.
#pragma once

#include <atomic>
#include <mutex>

#include "core/object/host_threads.hpp"
#include "core/object/per_process.hpp"
#include "support/fifo.hpp"

namespace sheaf::detail {

class FineTimer final : private HostJob {
 public:
  // A deadline is kept if it is at least this far away when it is set.
  static constexpr std::chrono::microseconds interval{20};

  class Client {
   protected:
    ~Client() = default;

    // Called with no lock held, once `deadline_` has passed. Returns whether it stays a client.
    virtual bool on_deadline() noexcept = 0;

    // Relaxed: `on_deadline` looks at its own state under its own lock.
    std::atomic<Clock::time_point> deadline_{};

   private:
    friend class FineTimer;
    Client* next_ = nullptr;
  };

  // The client is not one at present, and is never destroyed.
  void add(Client& client) noexcept;

 private:
  void run_on_host() noexcept override;

  std::mutex mutex_;
  Fifo<Client, &Client::next_> clients_;
  bool is_running_ = false;
};

inline FineTimer& fine_timer() { return per_process<FineTimer>(); }

}  // namespace sheaf::detail
