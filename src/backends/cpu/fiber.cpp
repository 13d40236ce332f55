// Starts and ends fibers, and lays out their stacks.
#include "backends/cpu/fiber.hpp"

#include <utility>

#include "backends/cpu/mapping.hpp"

namespace sheaf::detail::cpu {
namespace {

// Stacks that all began at one offset in a page would fight over a few sets of the cache.
constexpr std::size_t stagger(std::size_t index) { return index * 5 % 64 * 64; }

}  // namespace

void Fiber::create(std::byte* stack, std::size_t size, Body body, void* argument) noexcept {
  context_ = boost::context::detail::make_fcontext(stack + size, size, enter);
  stack_ = stack;
  stack_size_ = size;
  stack_limit_ = reinterpret_cast<std::uintptr_t>(stack);
  fake_stack_ = nullptr;
  tsan_ = __tsan_create_fiber ? __tsan_create_fiber(0) : nullptr;
  body_ = body;
  argument_ = argument;
}

void Fiber::destroy() noexcept {
  if (__tsan_destroy_fiber) __tsan_destroy_fiber(tsan_);
  // Its last frames never returned.
  if (__asan_unpoison_memory_region) __asan_unpoison_memory_region(stack_, stack_size_);
}

// ASan must not put this frame on a fake stack, as it is made before the switch is finished.
__attribute__((no_sanitize("address"))) void Fiber::enter(Transfer transfer) {
  Fiber& self = *static_cast<Fiber*>(transfer.data);
  self.arrive(transfer);
  std::exchange(self.body_, nullptr)(self, self.argument_);
}

// Runs on top of the next fiber's stack.
Fiber::Transfer Fiber::save_context(Transfer from) noexcept {
  static_cast<Fiber*>(from.data)->context_ = from.fctx;
  return from;
}

void Fiber::start(Fiber& next) noexcept { leave(next, nullptr); }

void Fiber::switch_watched(Fiber& next) noexcept { arrive(leave(next, &fake_stack_)); }

FiberPool::~FiberPool() {
  for (std::uint32_t i = 0; i < fiber_count_; ++i) fibers_[i].destroy();
  for (std::uint32_t i = 0; i < slab_count_; ++i) {
    unmap_memory(slabs_[i].start, slab_stacks * stack_stride(), slabs_[i].split_guards);
  }
}

std::size_t FiberPool::stack_stride() const noexcept { return guard_bytes + stack_bytes_; }

void FiberPool::reserve(std::uint32_t count) {
  for (; slab_count_ * slab_stacks < count; ++slab_count_) {
    slabs_[slab_count_] = {map_memory(slab_stacks * stack_stride()), 0};
  }
}

Fiber& FiberPool::create() noexcept {
  const std::uint32_t index = fiber_count_++;
  Slab& slab = slabs_[index / slab_stacks];
  std::byte* guard = slab.start + index % slab_stacks * stack_stride();
  if (install_guard(guard)) ++slab.split_guards;
  fibers_[index].create(guard + guard_bytes, stack_bytes_ - stagger(index), body_, argument_);
  return fibers_[index];
}

}  // namespace sheaf::detail::cpu
