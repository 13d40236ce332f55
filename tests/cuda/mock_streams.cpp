#include "cuda/mock_streams.hpp"

#include <cstdint>
#include <cstdlib>

namespace mock {

std::shared_ptr<Stream> Streams::create() {
  auto stream = std::make_shared<Stream>();
  all_.push_back(stream);
  return stream;
}

void Streams::push(Stream& stream, Step step) {
  if (stream.capture) {
    stream.capture->steps.push_back(std::move(step));
  } else {
    stream.pending.push_back(std::move(step));
  }
}

bool Streams::run_to(const Place& place, std::size_t most_steps) {
  if (!place.stream) return true;
  Stream& stream = *place.stream;
  for (; stream.done < place.steps && most_steps != 0; --most_steps) {
    const Step& step = stream.pending.front();
    if ((step.is_gated && !is_gate_open_) || !run_to(step.after, most_steps)) return false;
    if (step.action) step.action();
    stream.pending.pop_front();
    ++stream.done;
  }
  return stream.done >= place.steps;
}

bool Streams::query(const Place& place) { return run_to(place, rand_r(&seed_) % 4); }

void Streams::synchronize(Lock& lock, const Place& place) {
  gate_opened_.wait(lock, [&] { return run_to(place, SIZE_MAX); });
}

void Streams::synchronize_all(Lock& lock) {
  for (const std::weak_ptr<Stream>& each : std::vector(all_)) {
    if (const std::shared_ptr<Stream> stream = each.lock()) synchronize(lock, end_of(stream));
  }
}

void Streams::open_gate() {
  is_gate_open_ = true;
  gate_opened_.notify_all();
}

bool Streams::spoil_captures(int thread_mode) {
  if (thread_mode == Capture::relaxed) return false;
  bool has_spoilt = false;
  for (const std::weak_ptr<Stream>& each : all_) {
    const std::shared_ptr<Stream> stream = each.lock();
    if (!stream || !stream->capture) continue;
    Capture& capture = *stream->capture;
    const bool is_own = capture.thread == std::this_thread::get_id();
    const bool forbids =
        is_own ? capture.mode != Capture::relaxed : capture.mode == Capture::global && thread_mode == Capture::global;
    capture.is_spoilt |= forbids;
    has_spoilt |= forbids;
  }
  return has_spoilt;
}

}  // namespace mock
