#include "backends/cuda/virtual_memory.hpp"

namespace sheaf::detail::cuda {

VirtualMemory::VirtualMemory(Gpu& gpu) : gpu_(gpu) {
  properties_.location.device = gpu.handle();
  int has_it = 0;
  check(driver.device_attribute(&has_it, DeviceAttribute::has_virtual_memory, gpu.handle()), "describe a device");
  is_supported_ = has_it != 0;
}

std::size_t VirtualMemory::granularity(bool recommended) {
  std::size_t bytes = 0;
  ask("describe a device", driver.granularity, &bytes, &properties_, recommended ? 1 : 0);
  return bytes;
}

void* VirtualMemory::reserve_range(void* hint, std::size_t bytes) {
  Address start = 0;
  ask("reserve addresses", driver.range_reserve, &start, bytes, 0, address_of(hint), 0);
  return reinterpret_cast<void*>(start);
}

void VirtualMemory::free_range(void* start, std::size_t bytes) {
  ask("free addresses", driver.range_free, address_of(start), bytes);
}

VirtualMemory::Block VirtualMemory::create_block(std::size_t bytes) {
  Block block = 0;
  ask("create physical memory", driver.block_create, &block, bytes, &properties_, 0);
  return block;
}

void VirtualMemory::release_block(Block block) noexcept {
  if (const Gpu::Call call(gpu_); call) driver.block_release(block);
}

void VirtualMemory::map(void* start, std::size_t bytes, Block block, std::size_t offset) {
  if (offset != 0) throw Error(Fault::unsupported, "CUDA maps physical memory only from its start");
  ask("map memory", driver.map, address_of(start), bytes, 0, block, 0);
}

void VirtualMemory::unmap(void* start, std::size_t bytes) {
  ask("unmap memory", driver.unmap, address_of(start), bytes);
}

void VirtualMemory::protect(void* start, std::size_t bytes, Access access) {
  constexpr int rights[] = {0, 1, 3};
  const MemoryAccess own{properties_.location, rights[static_cast<int>(access)]};
  ask("change the access to memory", driver.set_access, address_of(start), bytes, &own, 1);
}

}  // namespace sheaf::detail::cuda
