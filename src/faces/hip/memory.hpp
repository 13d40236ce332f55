// What HIP knows about an address: the core's allocations, and memory that is registered or belongs to a variable.
#pragma once

#include <span>

#include "faces/hip/device.hpp"

namespace sheaf::detail::hip {

struct Region {
  hipMemoryType type = hipMemoryTypeUnregistered;  // If so, the rest says nothing.
  char* base = nullptr;
  std::size_t size = 0;
  Device* device = nullptr;
};

// Refuses null, and `bytes` that run past the end of the region.
Region locate(const void* address, std::size_t bytes = 0);

// The current device's instance of a variable.
std::span<char> symbol_bytes(const void* symbol);

// Refuses a product that size_t cannot hold.
std::size_t product(std::size_t left, std::size_t right, hipError_t refusal = hipErrorInvalidValue);

void free_all_memory(HipDevice& device);

}  // namespace sheaf::detail::hip
