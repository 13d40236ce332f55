// The C interface's memory, commands and waits.
#include "core/schedule/allocations.hpp"
#include "core/schedule/submission.hpp"
#include "core/schedule/waits.hpp"
#include "faces/c/boundary.hpp"

namespace sheaf::detail::capi {
namespace {

// A queue that came from SYCL may be out of order, so there the command is made to follow the rest.
template <class Build>
Ref<Event> submit(Queue& queue, const Build& build) {
  Submission submission(queue);
  if (!queue.options().is_in_order) {
    for (const Point end : queue.ends()) submission.command().depend_on(end);
  }
  build(submission);
  return submission.submit();
}

template <class Build>
sheaf_status submit(sheaf_queue queue, const Build& build) {
  return attempt([&] { submit(*target_of(queue), build); });
}

void complete_in_time(const Points& points, std::uint64_t timeout) {
  constexpr std::uint64_t century = 100ULL * 365 * 24 * 3600 * 1'000'000'000;
  if (timeout > century) return;
  const Clock::time_point deadline = Clock::now() + std::chrono::nanoseconds(timeout);
  for (const Point point : points) {
    if (!complete_by(point, deadline)) throw StatusError(SHEAF_TIMED_OUT, "the work has not ended yet");
  }
}

// A queue that came from SYCL may have a handler, whose errors these are.
void raise_failures(ErrorSink& sink) {
  Errors errors = sink.take();
  if (errors.empty()) return;
  if (sink.handler()) return (*sink.handler())(std::move(errors));
  const std::string more = errors.size() == 1 ? "" : " (and " + std::to_string(errors.size() - 1) + " more)";
  throw StatusError(SHEAF_ERROR_WORK_FAILED, message_of(errors.front()) + more);
}

struct Callback {
  sheaf_callback function;
  void* data;

  static void call(void* closure) {
    const auto& self = *static_cast<const Callback*>(closure);
    if (const int result = self.function(self.data)) {
      throw std::runtime_error("a callback returned " + std::to_string(result));
    }
  }
};

MemoryKind kind_of(sheaf_memory_kind kind) {
  switch (kind) {
    case SHEAF_MEMORY_DEVICE: return MemoryKind::device;
    case SHEAF_MEMORY_SHARED: return MemoryKind::shared;
    case SHEAF_MEMORY_HOST: return MemoryKind::host;
  }
  throw Error(Fault::invalid, std::to_string(kind) + " is not a sheaf_memory_kind");
}

}  // namespace

Memory::Memory(Queue& queue, MemoryKind kind, std::size_t size)
    : Object(Kind::internal), context_(queue.context()), device_(queue.device()), kind_(kind), size_(size) {
  if (kind == MemoryKind::shared && !device_.capabilities().has_shared_memory) {
    throw Error(Fault::unsupported, device_.capabilities().name + " has no shared memory");
  }
  if (size == 0) return;
  address_ = static_cast<char*>(allocate(*context_, queue.device(), {kind, size}));
  if (address_ == nullptr) {
    throw Error(Fault::out_of_memory,
                device_.capabilities().name + " has no room for " + std::to_string(size) + " bytes");
  }
}

Memory::~Memory() {
  try {
    if (address_ != nullptr) deallocate(*context_, address_);
  } catch (const std::exception& error) {
    warn(error.what());
  }
}

char* Memory::range(const Queue& queue, std::size_t offset, std::size_t size) const {
  if (&queue.context() != context_.get())
    throw Error(Fault::invalid, "the memory is of another context than the queue");
  if (kind_ == MemoryKind::device && &queue.device() != &device_) {
    throw Error(Fault::invalid, "the memory is on another device than the queue");
  }
  if (offset > size_ || size > size_ - offset) {
    throw Error(Fault::invalid, std::to_string(size) + " bytes at offset " + std::to_string(offset) +
                                    " do not fit in memory of " + std::to_string(size_) + " bytes");
  }
  return address_ + offset;
}

}  // namespace sheaf::detail::capi

using namespace sheaf::detail;
using namespace sheaf::detail::capi;

sheaf_status sheaf_queue_wait(sheaf_queue queue, uint64_t timeout) {
  return attempt([&] {
    const Held<Queue> target = target_of(queue);
    const Points ends = target->ends();
    complete_in_time(ends, timeout);
    if (timeout == SHEAF_FOREVER) target->wait();
    for (const Point end : ends) wait_for_timeline(end);
    raise_failures(target->sink());
  });
}

sheaf_status sheaf_event_wait(sheaf_event event, uint64_t timeout) {
  return attempt([&] {
    const Held<Event> target = target_of(event);
    if (!target) return;
    complete_in_time({target->point}, timeout);
    wait_for_command(target->point);
    raise_failures(*target->sink);
  });
}

sheaf_status sheaf_event_create(sheaf_queue queue, sheaf_event* event) {
  return give(event, [&] { return submit(*target_of(queue), [](Submission& marker) { marker.set_nothing(); }); });
}

sheaf_status sheaf_queue_follow(sheaf_queue queue, sheaf_event event) {
  return submit(queue, [&](Submission& marker) {
    if (const Held<Event> earlier = target_of(event)) marker.depend_on(*earlier);
    marker.set_nothing();
  });
}

sheaf_status sheaf_queue_call(sheaf_queue queue, sheaf_callback callback, void* data) {
  return submit(queue, [&](Submission& task) {
    if (callback == nullptr) throw Error(Fault::invalid, "the callback is null");
    new (task.allocate_closure(sizeof(Callback), alignof(Callback))) Callback{callback, data};
    task.set_host_task(Callback::call);
  });
}

sheaf_status sheaf_memory_create(sheaf_queue queue, sheaf_memory_kind kind, size_t size, sheaf_memory* memory) {
  return give(memory, [&] { return make<Memory>(*target_of(queue), kind_of(kind), size); });
}

sheaf_status sheaf_memory_address(sheaf_memory memory, void** address) {
  return answer(address, [&] { return target_of(memory)->address(); });
}

sheaf_status sheaf_memory_size(sheaf_memory memory, size_t* size) {
  return answer(size, [&] { return target_of(memory)->size(); });
}

// Each of the rest holds its memory until it has submitted, so that a release on another thread frees it afterwards.

sheaf_status sheaf_queue_write(sheaf_queue queue, sheaf_memory destination, size_t offset, const void* source,
                               size_t size) {
  Held<Memory> to;
  return submit(queue, [&](Submission& copy) {
    to = target_of(destination);
    copy.set_copy(to->range(copy.queue(), offset, size), source, size);
  });
}

sheaf_status sheaf_queue_read(sheaf_queue queue, void* destination, sheaf_memory source, size_t offset, size_t size) {
  Held<Memory> from;
  return submit(queue, [&](Submission& copy) {
    from = target_of(source);
    copy.set_copy(destination, from->range(copy.queue(), offset, size), size);
  });
}

sheaf_status sheaf_queue_copy(sheaf_queue queue, sheaf_memory destination, size_t destination_offset,
                              sheaf_memory source, size_t source_offset, size_t size) {
  Held<Memory> to;
  Held<Memory> from;
  return submit(queue, [&](Submission& copy) {
    to = target_of(destination);
    from = target_of(source);
    char* written = to->range(copy.queue(), destination_offset, size);
    const char* read = from->range(copy.queue(), source_offset, size);
    if (to.get() == from.get() && written < read + size && read < written + size) {
      throw Error(Fault::invalid, "the source and the destination of a copy overlap");
    }
    copy.set_copy(written, read, size);
  });
}

sheaf_status sheaf_queue_fill(sheaf_queue queue, sheaf_memory destination, size_t offset, size_t size,
                              const void* pattern, size_t pattern_size) {
  Held<Memory> to;
  return submit(queue, [&](Submission& fill) {
    to = target_of(destination);
    if (pattern == nullptr || pattern_size == 0) throw Error(Fault::invalid, "the pattern of a fill is empty");
    if (size % pattern_size != 0) throw Error(Fault::invalid, "the size of a fill is not a multiple of its pattern's");
    fill.set_fill(to->range(fill.queue(), offset, size), pattern, pattern_size, size / pattern_size);
  });
}
