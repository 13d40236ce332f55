// Runs the work-items of a work-group on one thread, switching between them where they wait for each other.
//
// Work-items start in order on the caller's stack, and a fiber is taken only when one of them blocks, so a kernel
// without barriers is a plain loop. From then on each sub-group in turn runs until all its lanes have returned or
// reached the barrier, which opens after the last.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include <sheaf/detail/builtins.hpp>

#include "backends/cpu/fiber.hpp"
#include "backends/cpu/sub_group.hpp"

namespace sheaf::detail::cpu {

class GroupRunner {
 public:
  // `state` is what the built-ins read.
  explicit GroupRunner(cpu_work_item& state) : state_(state), fibers_(fiber_body, this) {}
  ~GroupRunner();

  // Gets ready for groups of `state.shape`. Throws std::bad_alloc.
  void prepare(item_function item, const void* closure);
  // Runs the group `state.group_id`.
  void run_group() noexcept;

  // For the running work-item.
  void group_barrier() noexcept;
  std::uint32_t sub_group_operation(const LaneRequest& request) noexcept;

 private:
  using LocalId = std::array<std::uint32_t, 3>;

  struct Started {
    Fiber* fiber;
    LocalId id;
  };

  static void fiber_body(Fiber& self, void* runner);

  void begin_switching() noexcept;
  void pick_next() noexcept;
  Fiber& resume_current() noexcept;
  void block() noexcept;
  void start_current(Fiber& self) noexcept;
  bool retire_current(Fiber& self) noexcept;

  SubGroup& current_sub_group() noexcept { return sub_groups_[current_ >> lane_bits_]; }
  std::uint32_t current_lane() const noexcept { return current_ & (state_.sub_group_size - 1); }
  LocalId local_id() const noexcept { return std::to_array(state_.local_id); }
  void set_local_id(const LocalId& id) noexcept { std::ranges::copy(id, state_.local_id); }

  cpu_work_item& state_;
  item_function item_ = nullptr;
  const void* closure_ = nullptr;
  std::uint32_t size_ = 0;
  std::uint32_t lane_bits_ = 0;  // The low bits of a linear id, which are its lane.
  bool switching_ = false;       // A work-item of this group has blocked. Only then do the next members hold.
  bool closing_ = false;

  std::uint32_t current_ = 0;  // The linear id of the running work-item.
  std::uint32_t started_ = 0;  // How many have started.
  Fiber home_{};
  FiberPool fibers_;
  std::array<Started, max_group_size> items_;
  std::array<SubGroup, max_group_size / min_sub_group_size> sub_groups_;
};

}  // namespace sheaf::detail::cpu
