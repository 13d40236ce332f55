// The memory that users allocate and free by address.
//
// A free never blocks. It is stamped with the end of every busy timeline in the context, and the block goes back to
// the pool when all have passed their stamps. That covers pointers hidden in closures or in other memory, and costs
// a launch nothing.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "core/memory/memory_pool.hpp"
#include "core/object/object.hpp"

namespace sheaf::detail {

class Allocation;
class Context;
class Device;

struct AllocationInfo {
  void* base;
  std::size_t size;
  MemoryKind kind;
  Device* device;
  const Context* context;  // Only to compare with.
};

class Allocations {
 public:
  // Returns null if there is no room. `alignment` is a power of two.
  void* allocate(Context& context, Device& device, MemoryKind kind, std::size_t bytes, std::size_t alignment);

  // Throws `Fault::invalid`, and does nothing, unless the address is the start of a live allocation of the context.
  void free(void* address, Context& context);

  // The live allocation that the address lies in.
  std::optional<AllocationInfo> find(const void* address);

 private:
  const Allocation* containing(const void* address) const;

  std::mutex mutex_;
  // By the complement of the address, so that a leak checker does not take this for the program's own pointer.
  std::map<std::uintptr_t, Allocation*> live_;
};

}  // namespace sheaf::detail
