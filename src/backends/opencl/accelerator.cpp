#include "backends/opencl/accelerator.hpp"

#include <cstdio>
#include <new>
#include <utility>
#include <vector>

#include "backends/common/failed_assert.hpp"
#include "backends/common/print_ring.hpp"

namespace sheaf::detail::opencl {

using backend::MemoryKind;

void* Accelerator::allocate(MemoryKind kind, std::size_t bytes, std::size_t alignment) {
  // The most that a driver has to align to.
  constexpr unsigned native_alignment = 128;
  if (bytes > info.memory_bytes || alignment > info.memory_bytes) return nullptr;
  const std::size_t padded = bytes + alignment - native_alignment;
  Result result = success;
  void* base = kind == MemoryKind::host
                   ? memory.allocate_host(context, nullptr, padded, native_alignment, &result)
                   : (kind == MemoryKind::device ? memory.allocate_device : memory.allocate_shared)(
                         context, handle, nullptr, padded, native_alignment, &result);
  for (const Result no_room :
       {mem_object_allocation_failure, out_of_resources, out_of_host_memory, invalid_buffer_size}) {
    if (result == no_room) return nullptr;
  }
  check(result, "allocate memory");
  if (base == nullptr) return nullptr;

  void* aligned = reinterpret_cast<void*>((reinterpret_cast<std::uintptr_t>(base) + alignment - 1) & ~(alignment - 1));
  try {
    const std::lock_guard lock(blocks_mutex_);
    blocks_.emplace(aligned, Block{base, kind});
  } catch (...) {
    memory.free(context, base);
    throw;
  }
  return aligned;
}

void Accelerator::free(void* block) noexcept {
  std::unique_lock lock(blocks_mutex_);
  void* base = blocks_.extract(block).mapped().base;
  lock.unlock();
  memory.free(context, base);
}

void Accelerator::write(void* destination, const void* source, std::size_t bytes) {
  std::unique_lock lock(blocks_mutex_);
  if (own_queue_ == nullptr) own_queue_ = create_queue(false);
  lock.unlock();
  check(memory.copy(own_queue_, /*blocking=*/1, destination, source, bytes, 0, nullptr, nullptr), "copy memory");
}

void* Accelerator::allocate_zeros(std::size_t bytes) {
  const std::vector<char> zeros(bytes);
  void* block = allocate(MemoryKind::device, bytes, backend::base_alignment);
  if (block == nullptr) raise(mem_object_allocation_failure, "allocate memory for the runtime");
  try {
    write(block, zeros.data(), bytes);
  } catch (...) {
    free(block);
    throw;
  }
  return block;
}

QueueHandle Accelerator::create_queue(bool is_timed) const {
  const Bits properties[] = {queue_properties, is_timed ? queue_profiling_enable : 0, 0};
  Result result = success;
  QueueHandle queue = driver.queue_create(context, handle, properties, &result);
  check(result, "create a queue");
  return queue;
}

template <class Record>
Record* Accelerator::allocate_record() {
  void* block = allocate(MemoryKind::host, sizeof(Record), backend::base_alignment);
  if (block == nullptr) raise(out_of_host_memory, "allocate memory for a kernel's reports");
  return new (block) Record();
}

assert_record* Accelerator::asserts() {
  const std::lock_guard lock(reports_mutex_);
  if (asserts_ == nullptr) asserts_ = allocate_record<assert_record>();
  return asserts_;
}

spirv::print_ring* Accelerator::print_ring() {
  const std::lock_guard lock(reports_mutex_);
  if (print_ring_ == nullptr) {
    auto* reserved = static_cast<std::uint64_t*>(allocate_zeros(sizeof(std::uint64_t)));
    auto* ring = allocate_record<spirv::print_ring>();
    ring->reserved = reserved;
    print_ring_ = ring;
  }
  return print_ring_;
}

void Accelerator::deliver_reports() noexcept {
  if (spirv::print_ring* ring = print_ring_.load(std::memory_order_acquire)) {
    const std::lock_guard lock(reports_mutex_);
    bool is_cut = std::atomic_ref(ring->has_overflowed).exchange(0) != 0;
    try {
      const std::string text = backend::take_printed_text(*ring);
      if (!text.empty() && std::fwrite(text.data(), 1, text.size(), stdout) != 0) std::fflush(stdout);
    } catch (const std::bad_alloc&) {
      is_cut = true;
    }
    if (is_cut) warn("kernels printed more than 8 MiB at once, and the rest was lost");
  }
  // The kernel may still be running, and filling the record in.
  assert_record* record = asserts_.load(std::memory_order_acquire);
  if (record != nullptr && std::atomic_ref(record->state).load(std::memory_order_acquire) == assert_record::written) {
    backend::abort_if_asserted(*record);
  }
}

void Accelerator::close() noexcept {
  if (assert_record* record = asserts_.exchange(nullptr)) free(record);
  if (spirv::print_ring* ring = print_ring_.exchange(nullptr)) free(ring);
  if (own_queue_ != nullptr) driver.queue_release(own_queue_);
  // Destructors that run later may still read host and shared memory, which the context must outlive.
  std::erase_if(blocks_, [&](const auto& entry) {
    if (entry.second.kind == MemoryKind::device) memory.free(context, entry.second.base);
    return entry.second.kind == MemoryKind::device;
  });
  if (blocks_.empty()) driver.context_release(context);
}

}  // namespace sheaf::detail::opencl
