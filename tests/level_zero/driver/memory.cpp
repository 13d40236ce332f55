// Contexts and allocations.
//
// Device memory cannot be touched until it is resident, and no memory once it has been freed. So a kernel that reaches
// either through a pointer which the checks cannot see still crashes.
#include <sys/mman.h>

#include <bit>

#include "level_zero/driver/driver.hpp"

namespace test_driver {
namespace {

constexpr std::size_t page_bytes = 64 << 10;
constexpr int mapping = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

ze_result_t allocate(ze_context_handle_t context, const void* next, std::size_t bytes, std::size_t alignment,
                     bool is_resident, void** block) {
  if (state().is_lost) return ZE_RESULT_ERROR_DEVICE_LOST;
  if (alignment > page_bytes || !std::has_single_bit(alignment)) return ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
  const bool is_relaxed = find_extension(next, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC) != nullptr;
  if (bytes == 0 || (bytes > allocation_limit() && !is_relaxed)) return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
  void* room = mmap(nullptr, bytes + page_bytes, PROT_NONE, mapping, -1, 0);
  if (room == MAP_FAILED) return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  *block = reinterpret_cast<void*>((reinterpret_cast<std::uintptr_t>(room) + page_bytes - 1) & ~(page_bytes - 1));
  if (is_resident) mprotect(*block, bytes, PROT_READ | PROT_WRITE);
  const std::lock_guard lock(state().mutex);
  state().allocations.emplace(static_cast<char*>(*block), Allocation{context, bytes, is_resident});
  ++context->children;
  return ZE_RESULT_SUCCESS;
}

Allocation& allocation_of(ze_context_handle_t context, void* block) {
  const auto found = state().allocations.find(static_cast<char*>(block));
  require(found != state().allocations.end() && found->second.context == context, "that is no block of this context");
  return found->second;
}

ze_result_t free_block(ze_context_handle_t context, void* block) {
  const std::lock_guard lock(state().mutex);
  const std::size_t bytes = allocation_of(context, block).bytes;
  require_unused(block, "memory was freed under running work");
  require(mmap(block, bytes, PROT_NONE, mapping | MAP_FIXED, -1, 0) == block, "memory could not be unmapped");
  state().allocations.erase(static_cast<char*>(block));
  --context->children;
  return ZE_RESULT_SUCCESS;
}

}  // namespace

const char* allocation_at(const void* address) {
  const auto* byte = static_cast<const char*>(address);
  const auto after = state().allocations.upper_bound(byte);
  if (after == state().allocations.begin()) return nullptr;
  const auto& [base, allocation] = *std::prev(after);
  return std::less()(byte, base + allocation.bytes) ? base : nullptr;
}

void use_memory(Command& command, ze_context_handle_t context, const void* address) {
  const char* base = allocation_at(address);
  if (base == nullptr) return;
  const Allocation& allocation = state().allocations.at(base);
  require(allocation.context == context, "a command uses memory of another context");
  require(allocation.is_resident, "a command uses device memory that is not resident");
  command.uses.push_back(base);
}

void fill_table(ze_context_dditable_t& table) {
  table.pfnCreate = [](ze_driver_handle_t driver, const ze_context_desc_t*, ze_context_handle_t* context) {
    const std::lock_guard lock(state().mutex);
    *context = new _ze_context_handle_t{driver};
    ++state().contexts;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnDestroy = [](ze_context_handle_t context) {
    const std::lock_guard lock(state().mutex);
    require(context->children == 0, "a context was destroyed before what was made from it");
    delete context;
    --state().contexts;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnMakeMemoryResident = [](ze_context_handle_t context, ze_device_handle_t, void* block, std::size_t bytes) {
    const std::lock_guard lock(state().mutex);
    allocation_of(context, block).is_resident = !is_set("no_residency");
    mprotect(block, bytes, PROT_READ | PROT_WRITE);
    return ZE_RESULT_SUCCESS;
  };
}

void fill_table(ze_mem_dditable_t& table) {
  table.pfnAllocHost = [](ze_context_handle_t context, const ze_host_mem_alloc_desc_t* host, std::size_t bytes,
                          std::size_t alignment,
                          void** block) { return allocate(context, host->pNext, bytes, alignment, true, block); };
  table.pfnAllocDevice = [](ze_context_handle_t context, const ze_device_mem_alloc_desc_t* device, std::size_t bytes,
                            std::size_t alignment, ze_device_handle_t,
                            void** block) { return allocate(context, device->pNext, bytes, alignment, false, block); };
  table.pfnAllocShared = [](ze_context_handle_t context, const ze_device_mem_alloc_desc_t* device,
                            const ze_host_mem_alloc_desc_t*, std::size_t bytes, std::size_t alignment,
                            ze_device_handle_t,
                            void** block) { return allocate(context, device->pNext, bytes, alignment, true, block); };
  table.pfnFree = free_block;
}

}  // namespace test_driver
