// Host code in a stream's order: host functions, callbacks, and waiting for a value in memory.
#include <atomic>
#include <thread>

#include "faces/hip/memory.hpp"
#include "faces/hip/stream.hpp"

namespace sheaf::detail::hip {
namespace {

template <class Task>
void set_task(Submission& submission, Task task) {
  static_assert(std::is_trivially_destructible_v<Task>);
  new (submission.allocate_closure(sizeof(Task), alignof(Task))) Task(task);
  submission.set_host_task([](void* closure) { (*static_cast<Task*>(closure))(); });
}

template <class Word>
void require_word(const void* address) {
  require(number_of(address) % sizeof(Word) == 0 && locate(address, sizeof(Word)).type != hipMemoryTypeUnregistered);
}

template <class Word>
hipError_t write_value(hipStream_t handle, void* address, Word value) {
  return api([&] {
    const Ref<Stream> stream = Stream::named(handle);
    stream->require_running();
    require_word<Word>(address);
    Submission submission(stream->queue());
    if (stream->device().core.capabilities().uses_host_memory) {
      // Another stream may be polling the word, and a fill by the host is not atomic.
      set_task(submission, [=] { std::atomic_ref(*static_cast<Word*>(address)).store(value); });
    } else {
      submission.set_fill(address, &value, sizeof(value), 1);
    }
    stream->run(submission);
  });
}

template <class Word>
hipError_t wait_for_value(hipStream_t handle, void* address, Word value, unsigned test, Word mask) {
  return api([&] {
    const Ref<Stream> stream = Stream::named(handle);
    stream->require_running();
    require_word<Word>(address);
    require(test <= hipStreamWaitValueNor);
    require(stream->device().core.capabilities().uses_host_memory || locate(address).type != hipMemoryTypeDevice,
            hipErrorNotSupported);
    const auto has_come = [=] {
      const Word seen = std::atomic_ref(*static_cast<Word*>(address)).load() & mask;
      switch (test) {
        case hipStreamWaitValueGte: return seen >= value;
        case hipStreamWaitValueEq: return seen == value;
        case hipStreamWaitValueAnd: return (seen & value) != 0;
        default: return (~(seen | value) & mask) != 0;
      }
    };
    Submission submission(stream->queue());
    set_task(submission, [has_come] {
      while (!has_come()) std::this_thread::sleep_for(std::chrono::microseconds(50));
    });
    stream->run(submission);
  });
}

}  // namespace

void build(Submission& submission, const HostCall& call) {
  require(call.function != nullptr);
  // The function is the command's own, so that closing its library waits for it.
  submission.set_host_task(call.function);
  submission.command().operation.closure = call.data;
}

}  // namespace sheaf::detail::hip

using namespace sheaf::detail;
using namespace sheaf::detail::hip;

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) {
  return api([&] { Stream::named(stream)->submit(HostCall{function, data}); });
}

hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void* data, unsigned flags) {
  return api([&] {
    const Ref<Stream> named = Stream::named(stream);
    require(callback != nullptr && flags == 0);
    named->require_running();
    Submission submission(named->queue());
    // A timeline keeps its sink for as long as it has work.
    set_task(submission, [=, device = &named->device(), sink = &named->queue().sink()] {
      callback(stream, api([&] { device->report(*sink); }), data);
    });
    named->run(submission);
  });
}

hipError_t hipStreamWriteValue32(hipStream_t stream, void* address, uint32_t value, unsigned /*flags*/) {
  return write_value(stream, address, value);
}

hipError_t hipStreamWriteValue64(hipStream_t stream, void* address, uint64_t value, unsigned /*flags*/) {
  return write_value(stream, address, value);
}

hipError_t hipStreamWaitValue32(hipStream_t stream, void* address, uint32_t value, unsigned flags, uint32_t mask) {
  return wait_for_value(stream, address, value, flags, mask);
}

hipError_t hipStreamWaitValue64(hipStream_t stream, void* address, uint64_t value, unsigned flags, uint64_t mask) {
  return wait_for_value(stream, address, value, flags, mask);
}
