// The mock driver's streams, events and captures.
//
// Work runs only when somebody asks after it: a query runs a seeded random part of it, so a stream is sometimes busy,
// and a synchronisation runs all. The caller of each function holds the driver's lock.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace mock {

using Lock = std::unique_lock<std::mutex>;

struct Stream;

// Where an event was recorded.
struct Place {
  std::shared_ptr<Stream> stream;
  std::size_t steps = 0;
};

struct Step {
  std::function<void()> action;
  Place after{};
  bool is_gated = false;
  bool is_enabled = true;  // In an executable graph.
};

struct Capture {
  enum Mode { global, thread_local_, relaxed };

  int mode;
  std::thread::id thread = std::this_thread::get_id();
  bool is_spoilt = false;
  std::vector<Step> steps{};
};

struct Stream {
  std::deque<Step> pending;
  std::size_t done = 0;
  std::optional<Capture> capture;
};

class Streams {
 public:
  std::shared_ptr<Stream> create();

  static void push(Stream& stream, Step step);
  static Place end_of(const std::shared_ptr<Stream>& stream) { return {stream, stream->done + stream->pending.size()}; }

  // Returns whether the place has been reached.
  bool query(const Place& place);
  void synchronize(Lock& lock, const Place& place);
  void synchronize_all(Lock& lock);
  void open_gate();

  // For a call that cannot be captured: spoils the captures that forbid it on this thread, and says if there were any.
  bool spoil_captures(int thread_mode);

 private:
  bool run_to(const Place& place, std::size_t most_steps);

  std::vector<std::weak_ptr<Stream>> all_;
  std::condition_variable gate_opened_;
  bool is_gate_open_ = false;
  unsigned seed_ = 1;
};

}  // namespace mock
