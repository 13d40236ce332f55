#include "backends/opencl/stream.hpp"

#include <algorithm>
#include <utility>

#include "backends/opencl/kernel.hpp"
#include "support/waiting.hpp"

namespace sheaf::detail::opencl {
namespace {

using spirv::EventPointer;
using NativeEvent = Owned<cl_event, &Driver::event_release>;

// When a timed operation began: the host's clock, and then the event of its first command.
struct Beginning {
  std::uint64_t queued_ns = 0;
  NativeEvent first;
};

class Event final : public spirv::Event {
 public:
  ~Event() override {
    if (handle != nullptr) driver.event_release(handle);
  }

  bool has_ended() override {
    const cl_int state = status();
    if (state > 0) return false;
    check(state, "finish a command");
    return true;
  }

  // Asking sees the end of a short command sooner than being woken does.
  void wait() noexcept override {
    Spin spin;
    while (status() > 0 && spin.again()) {
    }
    driver.event_wait(1, &handle);
  }

  // The device's clock is its own, and the one moment known on both is when the first command was queued. That was a
  // little after `queued_ns`.
  void read_times(backend::Timing& timing) noexcept override {
    const auto time = [](cl_event event, cl_uint info) { return ask<std::uint64_t>(driver.event_time, event, info); };
    cl_event first = beginning.first ? beginning.first.get() : handle;
    const std::uint64_t queued = time(first, CL_PROFILING_COMMAND_QUEUED);
    const std::uint64_t start = std::max(time(first, CL_PROFILING_COMMAND_START), queued);
    timing.start = beginning.queued_ns + (start - queued);
    timing.end = beginning.queued_ns + (std::max(time(handle, CL_PROFILING_COMMAND_END), start) - queued);
  }

  cl_event handle = nullptr;
  Beginning beginning;

 private:
  // Positive while the command has not ended.
  cl_int status() const {
    cl_int state = CL_SUCCESS;
    const cl_int result = driver.event_info(handle, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
    return result == CL_SUCCESS ? state : result;
  }
};

class Stream final : public spirv::Stream {
 public:
  explicit Stream(const Target& target) : target_(target), queue_(create_queue(0)) {}
  ~Stream() override { driver.finish(queue_.get()); }

  void begin(bool is_timed) override {
    if (is_timed && !keeps_times_) start_keeping_times();
    beginning_ = {is_timed ? now_ns() : 0, nullptr};
  }

  void launch(spirv::Kernel& kernel, const spirv::Grid& grid, EventPointer* done) override {
    std::size_t global[3];
    for (int axis = 0; axis < 3; ++axis) global[axis] = grid.groups[axis] * grid.local[axis];
    unsigned axes = 3;
    while (axes > 1 && global[axes - 1] == 1) --axes;
    enqueue(done, driver.launch, static_cast<Kernel&>(kernel).handle(), axes, nullptr, global, grid.local.data());
  }

  void copy(void* destination, const void* source, std::size_t bytes, EventPointer* done) override {
    enqueue(done, target_.memory.copy, /*blocking=*/CL_FALSE, destination, source, bytes);
  }

  void fill(void* destination, std::span<const std::byte> pattern, std::size_t bytes, EventPointer* done) override {
    enqueue(done, target_.memory.fill, destination, pattern.data(), pattern.size(), bytes);
  }

  void mark(EventPointer* done) override { enqueue(done, driver.marker); }

  void wait_for(spirv::Event& event) override {
    check(driver.marker(queue_.get(), 1, &static_cast<Event&>(event).handle, nullptr), "order two queues");
  }

  void* handle() override { return queue_.get(); }

 private:
  using Queue = Owned<cl_command_queue, &Driver::queue_release>;

  Queue create_queue(cl_bitfield flags) const {
    const cl_bitfield properties[] = {CL_QUEUE_PROPERTIES, flags, 0};
    cl_int result = CL_SUCCESS;
    Queue queue(driver.queue_create(target_.context, target_.device, properties, &result));
    check(result, "create a queue");
    return queue;
  }

  // Only a queue that was made for it keeps times, and those slow every command down.
  void start_keeping_times() {
    Queue timed = create_queue(CL_QUEUE_PROFILING_ENABLE);
    const EventPointer end = mark_end();
    check(driver.marker(timed.get(), 1, &static_cast<Event&>(*end).handle, nullptr), "order two queues");
    queue_ = std::move(timed);
    keeps_times_ = true;
  }

  template <class Command, class... Arguments>
  void enqueue(EventPointer* done, Command command, Arguments... arguments) {
    const auto start = [&](cl_event* event) {
      check(command(queue_.get(), arguments..., 0, nullptr, event), "start a command");
    };
    if (done == nullptr) {
      cl_event first = nullptr;
      start(beginning_.queued_ns != 0 && !beginning_.first ? &first : nullptr);
      if (first != nullptr) beginning_.first.reset(first);
      return;
    }
    auto event = std::make_shared<Event>();
    start(&event->handle);
    driver.flush(queue_.get());
    event->beginning = std::move(beginning_);
    *done = std::move(event);
  }

  const Target& target_;
  Queue queue_;
  bool keeps_times_ = false;
  Beginning beginning_;
};

}  // namespace

std::unique_ptr<spirv::Stream> open_stream(const Target& target) { return std::make_unique<Stream>(target); }

}  // namespace sheaf::detail::opencl
