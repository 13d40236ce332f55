// The memory that users allocate and free by address.
//
// A free never blocks. The block goes back to the pool when all the work that the context has been given so far has
// completed. That covers pointers hidden in closures or in other memory, and costs a launch nothing.
#pragma once

#include "core/memory/device.hpp"
#include "core/memory/regions.hpp"

namespace sheaf::detail {

class Context;
class Queue;

struct AllocationRequest {
  MemoryKind kind;
  std::size_t bytes;
  std::size_t alignment = 0;  // A power of two, or zero.
  RegionTag tag{};
};

// Returns null if there is no room.
void* allocate(Context& context, Device& device, const AllocationRequest& request);
// Throws `Fault::invalid`, and does nothing, unless the address is the start of a live allocation of the context.
void deallocate(Context& context, void* address);

// The same in the order of an in-order queue. The first gives memory for what comes after the queue's work so far. The
// second takes memory that no other queue's work uses, which the first can then give out again at once.
void* allocate_in_order(Queue& queue, const AllocationRequest& request);
void deallocate_in_order(Queue& queue, void* address);

}  // namespace sheaf::detail
