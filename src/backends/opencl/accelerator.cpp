#include "backends/opencl/accelerator.hpp"

namespace sheaf::detail::opencl {

using backend::MemoryKind;

void* Accelerator::allocate(MemoryKind kind, std::size_t bytes, std::size_t alignment) {
  // The most that a driver has to align to.
  constexpr unsigned native_alignment = 128;
  if (bytes > info.memory_bytes || alignment > info.memory_bytes) return nullptr;
  const std::size_t padded = bytes + alignment - native_alignment;
  cl_int result = CL_SUCCESS;
  void* base = kind == MemoryKind::host
                   ? memory.allocate_host(context, nullptr, padded, native_alignment, &result)
                   : (kind == MemoryKind::device ? memory.allocate_device : memory.allocate_shared)(
                         context, handle, nullptr, padded, native_alignment, &result);
  for (const cl_int no_room :
       {CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES, CL_OUT_OF_HOST_MEMORY, CL_INVALID_BUFFER_SIZE}) {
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

void* Accelerator::allocate_with(std::size_t bytes, std::span<const std::byte> contents) {
  void* block = allocate(MemoryKind::device, bytes, backend::base_alignment);
  if (block == nullptr) raise(CL_MEM_OBJECT_ALLOCATION_FAILURE, "allocate memory for the runtime");
  try {
    write(block, contents.data(), contents.size());
  } catch (...) {
    free(block);
    throw;
  }
  return block;
}

cl_command_queue Accelerator::create_queue(bool is_timed) const {
  const cl_bitfield properties[] = {CL_QUEUE_PROPERTIES, is_timed ? CL_QUEUE_PROFILING_ENABLE : 0U, 0};
  cl_int result = CL_SUCCESS;
  cl_command_queue queue = driver.queue_create(context, handle, properties, &result);
  check(result, "create a queue");
  return queue;
}

void Accelerator::close() noexcept {
  for (void* block : reports.take_blocks()) {
    if (block != nullptr) free(block);
  }
  if (own_queue_ != nullptr) driver.queue_release(own_queue_);
  // Destructors that run later may still read host and shared memory, which the context must outlive.
  std::erase_if(blocks_, [&](const auto& entry) {
    if (entry.second.kind == MemoryKind::device) memory.free(context, entry.second.base);
    return entry.second.kind == MemoryKind::device;
  });
  if (blocks_.empty()) driver.context_release(context);
}

}  // namespace sheaf::detail::opencl
