#include "engine/queue.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <optional>
#include <string>

#include <sycl/interop.hpp>
#include <sycl/usm.hpp>

namespace sheaf::python {
namespace {

constexpr std::size_t most_spares = 32;
constexpr std::uintptr_t legacy_stream = 1;

struct Orphan {
  Owner owner;
  sycl::event last_use;
};

// It is never destroyed. The child of a fork starts a new one, and leaves the parent's alone.
struct Process {
  std::list<std::shared_ptr<Queue>> defaults;
  std::mutex mutex;  // For the rest.
  std::vector<Queue*> queues;
  std::list<Orphan> orphans;
};

std::atomic<void (*)()> reminder{nullptr};  // Called with the process's mutex held.
thread_local bool lacks_gil = false;

Process& process() {
  static Process* current = [] {
    pthread_atfork(nullptr, nullptr, [] { current = new Process; });
    return new Process;
  }();
  return *current;
}

void raise_first(const sycl::exception_list& errors) { std::rethrow_exception(*errors.begin()); }

// The runtime has loaded the driver by the time that there is a queue on a GPU.
template <class... Arguments>
void call_cuda(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  auto* function = reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, name));
  if (const int result = function != nullptr ? function(arguments...) : -1) {
    throw std::runtime_error(std::string(name) + " failed with CUDA error " + std::to_string(result));
  }
}

// Runs `action(stream)` in the queue's context, and gives the thread its own back.
template <class Action>
void with_stream(const sycl::queue& queue, const Action& action) {
  if (queue.get_backend() != sycl::backend::ext_oneapi_cuda)
    throw std::invalid_argument("only a CUDA device has streams");
  static_cast<void>(queue.khr_empty());  // It refuses a queue from before a fork.
  void* previous = nullptr;
  call_cuda("cuCtxGetCurrent", &previous);
  const std::shared_ptr<void> restore(nullptr, [previous](void*) {
    try {
      if (previous != nullptr) call_cuda("cuCtxSetCurrent", previous);
    } catch (const std::runtime_error&) {
      return;  // The driver has been closed.
    }
  });
  action(reinterpret_cast<std::uintptr_t>(sycl::get_native<sycl::backend::ext_oneapi_cuda>(queue)));
}

}  // namespace

bool is_complete(const sycl::event& event) {
  return event.get_info<sycl::info::event::command_execution_status>() == sycl::info::event_command_status::complete;
}

Queue::Queue(const sycl::device& device)
    : device_(device),
      native_(device, raise_first, sycl::property::queue::in_order{}),
      is_gpu_(device.get_backend() != sycl::backend::ext_sheaf_cpu),
      spare_limit_(std::min<std::size_t>(device.get_info<sycl::info::device::global_mem_size>() / 16,
                                         is_gpu_ ? 4ULL << 30 : 512 << 20)) {
  const std::lock_guard lock(process().mutex);
  process().queues.push_back(this);
}

Queue::~Queue() {
  {
    const std::lock_guard lock(process().mutex);
    std::erase(process().queues, this);
  }
  free_spares(0, 0);
}

const std::shared_ptr<Queue>& Queue::default_for(const sycl::device& device) {
  auto& defaults = process().defaults;
  const auto found = std::ranges::find(defaults, device, &Queue::device);
  return found != defaults.end() ? *found : defaults.emplace_back(std::make_shared<Queue>(device));
}

void Queue::forget_defaults() { process().defaults.clear(); }

sycl::event Queue::mark() const {
  return native_.submit([](sycl::handler& /*nothing*/) {});
}

void Queue::follow(const Queue& other) {
  if (other.native_.khr_empty()) return;
  native_.submit([&](sycl::handler& group) { group.depends_on(other.mark()); });
  if (!other.ends_soon()) submitted_ += soon;
  if (other.is_lent_) is_lent_ = true;
}

void Queue::follow(const sycl::event& event) {
  if (!is_complete(event)) lend().submit([&](sycl::handler& group) { group.depends_on(event); });
}

std::uintptr_t Queue::stream() {
  std::uintptr_t found = 0;
  with_stream(charged(soon), [&](std::uintptr_t own) { found = own; });
  return found;
}

void Queue::order_streams(std::uintptr_t first, std::uintptr_t then) const {
  with_stream(native_, [&](std::uintptr_t own) {
    constexpr unsigned untimed = 2;
    void* event = nullptr;
    call_cuda("cuEventCreate", &event, untimed);
    try {
      call_cuda("cuEventRecord", event, first != 0 ? first : own);
      call_cuda("cuStreamWaitEvent", then != 0 ? then : own, event, 0U);
    } catch (...) {
      call_cuda("cuEventDestroy_v2", event);
      throw;
    }
    call_cuda("cuEventDestroy_v2", event);
  });
  if (then == 0) mark();  // The runtime knows of what is on its stream only by the commands that come after it.
}

void Queue::follow_stream(std::uintptr_t other) {
  submitted_ += soon;
  order_streams(other, 0);
}

bool Queue::precede_stream(std::uintptr_t other) {
  if (!is_lent_) order_streams(0, other);
  return !is_lent_;
}

Memory Queue::allocate(UsmType type, std::size_t bytes, bool may_be_busy) {
  constexpr std::size_t granule = 256;
  bytes = (std::max<std::size_t>(bytes, 1) + granule - 1) / granule * granule;
  for (auto spare = spares_.rbegin(); may_be_busy && spare != spares_.rend(); ++spare) {
    if (spare->type != type || spare->bytes < bytes || spare->bytes - bytes > bytes / 8) continue;
    const Memory found = *spare;
    spares_.erase(std::next(spare).base());
    spare_bytes_ -= found.bytes;
    return found;
  }
  const auto kind = type == UsmType::device   ? sycl::usm::alloc::device
                    : type == UsmType::shared ? sycl::usm::alloc::shared
                                              : sycl::usm::alloc::host;
  void* address = sycl::malloc(bytes, native_, kind);
  if (address == nullptr) {
    free_all_spares();
    address = sycl::malloc(bytes, native_, kind);
  }
  if (address == nullptr) {
    throw NoRoom(device_.get_info<sycl::info::device::name>() + " has no room for " + std::to_string(bytes) + " bytes");
  }
  return {address, bytes, type};
}

void Queue::recycle(const Memory& memory) noexcept {
  if (memory.bytes > spare_limit_) return free(memory);
  free_spares(spare_limit_ - memory.bytes, most_spares - 1);
  try {
    spares_.push_back(memory);
    spare_bytes_ += memory.bytes;
  } catch (const std::bad_alloc&) {
    free(memory);
  }
}

void Queue::free(const Memory& memory) const noexcept {
  try {
    sycl::free(memory.address, native_);
  } catch (const sycl::exception&) {
    return;  // The host has no memory left to record the free in, so the block stays allocated.
  }
}

void Queue::free_spares(std::size_t kept_bytes, std::size_t kept_count) noexcept {
  while (spare_bytes_ > kept_bytes || spares_.size() > kept_count) {
    free(spares_.front());
    spare_bytes_ -= spares_.front().bytes;
    spares_.erase(spares_.begin());
  }
}

void Queue::free_all_spares() {
  const std::lock_guard lock(process().mutex);
  for (Queue* queue : process().queues) queue->free_spares(0, 0);
}

Block::Block(std::shared_ptr<Queue> queue, UsmType type, std::size_t bytes, Exposure exposure)
    : queue_(std::move(queue)),
      memory_(queue_->allocate(type, bytes, exposure == Exposure::none)),
      exposure_(exposure) {}

Block::Block(std::shared_ptr<Queue> queue, const Memory& memory, Owner owner) noexcept
    : queue_(std::move(queue)), memory_(memory), owner_(owner), exposure_(Exposure::exposed) {}

Block::~Block() {
  if (exposure_ == Exposure::none) {
    queue_->recycle(memory_);
    return;
  }
  try {
    // Other libraries let go of memory while their kernels still use it, and mostly run those on this stream.
    if (exposure_ == Exposure::on_other_streams) queue_->order_streams(legacy_stream, 0);
  } catch (const std::exception&) {
    exposure_ = Exposure::exposed;  // The driver has been closed, or is the parent's, so nothing is running.
  }
  owner_.release != nullptr ? part_with_owner() : queue_->free(memory_);
}

// If this fails the owner is never released, which is safe.
void Block::part_with_owner() noexcept {
  try {
    if (!lacks_gil && queue_->native().khr_empty()) return owner_.release(owner_.data);
    const sycl::event last_use = queue_->mark();
    {
      const std::lock_guard lock(process().mutex);
      process().orphans.push_back({owner_, last_use});
    }
    // On the array's own queue a host task would hold later work up.
    sycl::queue(queue_->device()).submit([&](sycl::handler& group) {
      group.depends_on(last_use);
      group.host_task([] {
        const std::lock_guard lock(process().mutex);
        if (void (*remind)() = reminder) remind();
      });
    });
  } catch (const std::exception&) {
    return;
  }
}

void Block::drop_without_gil(std::shared_ptr<Block> block) noexcept {
  const bool before = std::exchange(lacks_gil, true);
  block.reset();
  lacks_gil = before;
}

void Block::release_owners() {
  std::list<Orphan> ready;
  {
    const std::lock_guard lock(process().mutex);
    std::list<Orphan>& all = process().orphans;
    for (auto next = all.begin(); next != all.end();) {
      if (const auto orphan = next++; is_complete(orphan->last_use)) ready.splice(ready.end(), all, orphan);
    }
  }
  for (const Orphan& orphan : ready) orphan.owner.release(orphan.owner.data);
}

void Block::set_reminder(void (*remind)()) {
  const std::lock_guard lock(process().mutex);
  reminder = remind;
}

}  // namespace sheaf::python
