// An address in HIP's terms: the core's regions, and managed variables.
#pragma once

#include <span>

#include "faces/hip/device.hpp"

namespace sheaf::detail::hip {

struct Location {
  hipMemoryType type = hipMemoryTypeUnregistered;  // If so, the rest says nothing.
  char* base = nullptr;
  std::size_t size = 0;
  Device* device = nullptr;
  unsigned flags = 0;
  std::ptrdiff_t shift = 0;  // From the host's address to the device's.
};

// The `RegionTag::maker` of what HIP has allocated or registered.
inline constexpr std::uint8_t made_by_hip = 1;

// Refuses null, and `bytes` that run past the end of the region.
Location locate(const void* address, std::size_t bytes = 0);

// The current device's instance of a variable.
std::span<char> symbol_bytes(const void* symbol);

// Refuses a product that size_t cannot hold.
std::size_t product(std::size_t left, std::size_t right, hipError_t refusal = hipErrorInvalidValue);

void free_all_memory(HipDevice& device);

}  // namespace sheaf::detail::hip
