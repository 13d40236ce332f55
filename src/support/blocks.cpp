#include "support/blocks.hpp"

#include <pthread.h>

#include <array>
#include <bit>
#include <memory>
#include <mutex>
#include <new>
#include <utility>

#include "support/sanitizers.hpp"

namespace sheaf::detail::blocks {
namespace {

// Multiples of 64 bytes up to 512, then powers of two.
constexpr std::size_t fine_classes = 8;
constexpr std::size_t class_count = fine_classes + 6;
constexpr unsigned batch_size = 32;
constexpr unsigned depot_batches = 128;

constexpr std::size_t class_of(std::size_t size) {
  const std::size_t lines = (size - (size != 0)) / alignment;
  return lines < fine_classes ? lines : fine_classes - 1 + std::bit_width(lines / fine_classes);
}

constexpr std::size_t size_of(std::size_t size_class) {
  return alignment * (size_class < fine_classes ? size_class + 1 : fine_classes << (size_class + 1 - fine_classes));
}

static_assert(size_of(class_of(0)) == 64 && size_of(class_of(512)) == 512 && size_of(class_of(513)) == 1024 &&
              size_of(class_of(1025)) == 2048 && size_of(class_count - 1) == 32768);

struct Free {
  Free* next;
  Free* next_batch;
};

struct Depot {
  std::mutex mutex;
  Free* batches = nullptr;
  unsigned count = 0;
};

// A batch that is being filled or emptied, and possibly a full one.
struct Shelf {
  Free* open;
  Free* full;
  unsigned open_count;
};

// Constant-initialised and never destroyed, so they work before `main` and in any destructor.
constinit std::array<Depot, class_count> depots;
constinit thread_local std::array<Shelf, class_count> shelves{};
constinit thread_local bool will_clear = false;

void* from_heap(std::size_t size) {
  const sanitizers::Hidden hidden;
  return ::operator new(size, std::align_val_t{alignment});
}

void to_heap(void* block) {
  const sanitizers::Hidden hidden;
  ::operator delete(block, std::align_val_t{alignment});
}

void free_batch(Free* batch) {
  while (batch != nullptr) to_heap(std::exchange(batch, batch->next));
}

void deposit(std::size_t size_class, Free* batch) {
  Depot& depot = depots[size_class];
  if (const std::lock_guard lock(depot.mutex); depot.count < depot_batches) {
    batch->next_batch = std::exchange(depot.batches, batch);
    ++depot.count;
    return;
  }
  free_batch(batch);
}

Free* withdraw(std::size_t size_class) {
  Depot& depot = depots[size_class];
  const std::lock_guard lock(depot.mutex);
  if (depot.batches == nullptr) return nullptr;
  --depot.count;
  return std::exchange(depot.batches, depot.batches->next_batch);
}

void clear_shelves(void* /*unused*/) {
  for (Shelf& shelf : shelves) {
    free_batch(shelf.open);
    free_batch(shelf.full);
    shelf = {};
  }
  will_clear = false;
}

// A key's destructor runs after those of thread-local objects, and again if the key is set anew.
void clear_when_thread_ends() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, clear_shelves);
    return created;
  }();
  pthread_setspecific(key, &shelves);
  will_clear = true;
}

}  // namespace

void* allocate(std::size_t size) {
  const std::size_t size_class = class_of(size);
  if (size_class >= class_count || sanitizers::watch_memory()) return from_heap(size);
  Shelf& shelf = shelves[size_class];
  if (shelf.open == nullptr) [[unlikely]] {
    if (!will_clear) clear_when_thread_ends();
    shelf.open = shelf.full != nullptr ? std::exchange(shelf.full, nullptr) : withdraw(size_class);
    if (shelf.open == nullptr) return from_heap(size_of(size_class));
    shelf.open_count = batch_size;
  }
  --shelf.open_count;
  return std::exchange(shelf.open, shelf.open->next);
}

void release(void* block, std::size_t size) noexcept {
  const std::size_t size_class = class_of(size);
  if (size_class >= class_count || sanitizers::watch_memory()) return to_heap(block);
  if (!will_clear) [[unlikely]] {
    clear_when_thread_ends();
  }
  Shelf& shelf = shelves[size_class];
  if (shelf.open_count == batch_size) [[unlikely]] {
    if (shelf.full != nullptr) deposit(size_class, shelf.full);
    shelf = {nullptr, shelf.open, 0};
  }
  shelf.open = new (block) Free{shelf.open, nullptr};
  ++shelf.open_count;
}

void trim() noexcept {
  clear_shelves(nullptr);
  for (std::size_t size_class = 0; size_class < class_count; ++size_class) {
    while (Free* batch = withdraw(size_class)) free_batch(batch);
  }
}

void reset_after_fork() noexcept {
  for (Depot& depot : depots) std::construct_at(&depot);
}

}  // namespace sheaf::detail::blocks
