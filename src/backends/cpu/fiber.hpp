// Fibers that the sanitizers know about, and one thread's pool of them.
#pragma once

#include <array>
#include <boost/context/detail/fcontext.hpp>
#include <cstddef>
#include <cstdint>

#include <sheaf/detail/builtins.hpp>

#include "backends/cpu/sanitizers.hpp"

namespace sheaf::detail::cpu {

class Fiber {
 public:
  // It never returns: it ends with `exit_to`.
  using Body = void (*)(Fiber& self, void* argument);

  // Makes this stand for whatever stack the caller is on.
  void adopt_caller() noexcept {
    if (__tsan_get_current_fiber) tsan_ = __tsan_get_current_fiber();
  }
  // The first switch to this fiber will call `body`.
  void create(std::byte* stack, std::size_t size, Body body, void* argument) noexcept;
  // Drops what the sanitizers hold for a fiber that has exited.
  void destroy() noexcept;

  // The caller runs on this fiber. Returns when some fiber switches back to it.
  //
  // The usual way leaves nothing to do after the jump, so it is a tail call all the way from the kernel. Calls and
  // returns then stay paired, and the processor predicts the return into the next work-item.
  void switch_to(Fiber& next) noexcept {
    if (__sanitizer_start_switch_fiber || __tsan_switch_to_fiber) [[unlikely]] {
      return switch_watched(next);
    }
    if (next.body_ != nullptr) return start(next);
    jump_and_call(next.context_, this, save_context);
  }
  // The caller runs on this fiber. A frame that is larger than the guard can step over it.
  [[gnu::always_inline]] bool has_overflowed() const noexcept {
    return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) < stack_limit_;
  }
  void exit_to(Fiber& next) noexcept { leave(next, nullptr); }

 private:
  using Transfer = boost::context::detail::transfer_t;

  // Boost's own declaration lacks `noexcept`, which would cost the tail call.
  static Transfer jump_and_call(void* context, void* data, Transfer (*function)(Transfer)) noexcept
      __asm__("ontop_fcontext");

  static void enter(Transfer transfer);
  static Transfer save_context(Transfer from) noexcept;
  void start(Fiber& next) noexcept;
  void switch_watched(Fiber& next) noexcept;

  [[gnu::always_inline]] Transfer leave(Fiber& next, void** fake_stack) noexcept {
    next.previous_ = this;
    const boost::context::detail::fcontext_t target = next.context_;
    if (__sanitizer_start_switch_fiber) __sanitizer_start_switch_fiber(fake_stack, next.stack_, next.stack_size_);
    if (__tsan_switch_to_fiber) __tsan_switch_to_fiber(next.tsan_, 0);
    return boost::context::detail::jump_fcontext(target, &next);
  }

  void arrive(Transfer transfer) noexcept {
    if (__sanitizer_finish_switch_fiber) {
      __sanitizer_finish_switch_fiber(fake_stack_, &previous_->stack_, &previous_->stack_size_);
    }
    previous_->context_ = transfer.fctx;
  }

  boost::context::detail::fcontext_t context_;
  Fiber* previous_;  // The one that last switched to this.
  const void* stack_;
  std::size_t stack_size_;
  std::uintptr_t stack_limit_;  // Zero for an adopted stack.
  void* fake_stack_;
  void* tsan_;
  Body body_;  // Null once it has started.
  void* argument_;
};

// Fibers are made when first taken, and live until the pool dies.
class FiberPool {
 public:
  // `stack_bytes` is a multiple of `guard_bytes`.
  FiberPool(Fiber::Body body, void* argument, std::size_t stack_bytes)
      : body_(body), argument_(argument), stack_bytes_(stack_bytes) {}
  FiberPool(const FiberPool&) = delete;
  FiberPool& operator=(const FiberPool&) = delete;
  // Every fiber must have exited.
  ~FiberPool();

  // Makes sure that `count` fibers can be taken at once. Throws std::bad_alloc.
  void reserve(std::uint32_t count);

  Fiber& take() noexcept { return idle_count_ != 0 ? *idle_[--idle_count_] : create(); }
  void give_back(Fiber& fiber) noexcept { idle_[idle_count_++] = &fiber; }
  std::size_t stack_bytes() const noexcept { return stack_bytes_; }
  bool has_idle() const noexcept { return idle_count_ != 0; }

 private:
  static constexpr std::uint32_t slab_stacks = 32;

  struct Slab {
    std::byte* start;
    unsigned split_guards;
  };

  Fiber& create() noexcept;
  std::size_t stack_stride() const noexcept;

  Fiber::Body body_;
  void* argument_;
  std::size_t stack_bytes_;
  std::uint32_t slab_count_ = 0;
  std::uint32_t fiber_count_ = 0;
  std::uint32_t idle_count_ = 0;
  // Left uninitialised beyond the counts, so that their pages stay untouched.
  std::array<Slab, max_group_size / slab_stacks> slabs_;
  std::array<Fiber*, max_group_size> idle_;
  std::array<Fiber, max_group_size> fibers_;
};

}  // namespace sheaf::detail::cpu
