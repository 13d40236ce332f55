#include "core/schedule/allocations.hpp"

#include "core/schedule/queue.hpp"
#include "core/schedule/timelines.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace sheaf::detail {
namespace {

class Allocation final : public Object, public blocks::Pooled, private Waiter {
 public:
  static constexpr Rank rank = Rank::timeline;

  Allocation(Context& context, Device& device) noexcept
      : Object(Kind::allocation), context_(context), device_(device) {}

  void hold(Block block) {
    hidden_address_ = ~reinterpret_cast<std::uintptr_t>(block.address);
    capacity_ = block.capacity;
    memory_kind_ = block.kind;
  }

  // Not called once the checker has been told of the free.
  void describe(Description& description) const override { description.holds(context_.get()); }

  // These two take over the reference. The caller holds the context, so that no user's handler is destroyed here or
  // later.

  void free_after(ContextProgress& progress) noexcept {
    context_ = {};
    const Ticket ticket = progress.follow();
    if (progress.has_reached(ticket)) return free_now();
    device_.memory().expect(block());
    if (!progress.notify_at(ticket, *this)) wake();
  }

  void free_in_order(Timeline& timeline) noexcept {
    context_ = {};
    const Ticket end = timeline.end().ticket;
    if (device_.memory().keep_in_order(block(), {&timeline.progress(), end})) return release();
    if (timeline.completed() >= end) return free_now();
    device_.memory().expect(block());
    if (!timeline.notify_at(end, *this)) wake();
  }

 private:
  Block block() const { return {reinterpret_cast<void*>(~hidden_address_), capacity_, memory_kind_}; }

  void free_now() noexcept {
    MemoryPool& pool = device_.memory();
    const bool has_room = pool.keep(block());
    if (!has_room && timelines().is_idle(device_)) {
      pool.shrink();  // Nothing holds this up, and another library may want the memory next.
    } else if (!has_room) {
      pool.shrink_later();
    }
    release();
  }

  void wake() noexcept override {
    device_.memory().release_expected(block());
    release();
  }

  Owned<Context, rank> context_;
  Device& device_;
  std::uintptr_t hidden_address_ = 0;  // Complemented, so that a leak checker does not take it for the program's.
  std::size_t capacity_ = 0;
  MemoryKind memory_kind_ = MemoryKind::device;
};

void* allocate_region(Context& context, Device& device, const AllocationRequest& request, Timeline* stream) {
  context.require_own();
  if (device.linger_if_closed()) return nullptr;
  Ref<Allocation> allocation = make<Allocation>(context, device);
  const Progress* order = stream != nullptr ? &stream->progress() : nullptr;
  const Block block = device.memory().allocate(request.kind, request.bytes, request.alignment, order);
  if (block.address == nullptr) return nullptr;
  allocation->hold(block);
  const Region region{block.address, request.bytes, request.kind,     Region::Origin::allocation,
                      &device,       &context,      allocation.get(), 0,
                      request.tag};
  try {
    regions().add(region);
  } catch (...) {
    if (stream != nullptr) {
      allocation.detach()->free_in_order(*stream);
    } else {
      device.memory().release(block);
    }
    throw;
  }
  if (checker) checker->allocated(*allocation, region);
  allocation.detach();
  return block.address;
}

[[noreturn]] void refuse_free(const void* address) {
  const std::optional<Region> region = regions().find(address);
  const char* reason = "it has been freed already, or was never allocated by Sheaf";
  if (region && region->origin == Region::Origin::allocation) {
    reason = region->base == address ? "it was allocated in another context"
                                     : "it is inside an allocation, not at its start";
  }
  if (checker) checker->refused_free(address);
  throw Error(Fault::invalid, "cannot free " + format_address(address) + ": " + reason);
}

Allocation& take_allocation(Context& context, void* address) {
  const std::optional<Region> region = regions().take(address, Region::Origin::allocation, &context);
  if (!region) refuse_free(address);
  if (checker) checker->freed(address);
  return static_cast<Allocation&>(*region->allocation);
}

}  // namespace

void* allocate(Context& context, Device& device, const AllocationRequest& request) {
  return allocate_region(context, device, request, nullptr);
}

void deallocate(Context& context, void* address) {
  context.require_own();
  ContextProgress& progress = context.note_work();
  take_allocation(context, address).free_after(progress);
}

void* allocate_in_order(Queue& queue, const AllocationRequest& request) {
  return allocate_region(queue.context(), queue.device(), request, &queue.first_timeline());
}

void deallocate_in_order(Queue& queue, void* address) {
  queue.require_own();
  take_allocation(queue.context(), address).free_in_order(queue.first_timeline());
}

}  // namespace sheaf::detail
