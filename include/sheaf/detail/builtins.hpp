// The built-ins: all that a kernel needs from its device.
//
// Each has here its meaning on a CPU, so that kernels work with no plug-in. The plug-in runs before inlining and
// replaces them by name for each target. An axis is 0, 1 or 2, and 0 varies fastest.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sheaf/detail/export.hpp>
#include <sheaf/detail/kernel_abi.hpp>

namespace sheaf::detail {

// Sub-groups are runs of work-items in the order of their linear local ids. The last may be shorter. This is the
// default size and the largest; a kernel may require 8 or 16.
inline constexpr std::uint32_t sub_group_size = 32;
inline constexpr std::uint32_t min_sub_group_size = 8;
inline constexpr std::uint32_t max_group_size = 1024;

enum class target : int {
  cpu_fibers,  // The definitions below.
  cpu_loops,   // A kernel that the plug-in has cut into loops over work-items.
  nvptx,
  spirv,
  amdgcn,
};

// The order of `sycl::memory_scope`.
enum class scope : int { work_item, sub_group, work_group, device, system };

// The work-item that a CPU thread is running.
struct cpu_work_item {
  const launch_shape* shape;
  std::uint64_t group_id[3];
  std::uint32_t local_id[3];
  void* local_memory;
  void* group_scratch;
  std::uint32_t returned;  // On fibers: how many work-items of the group have finished.
  std::uint32_t sub_group_size;
};

// How far a work-item on a fiber has got: a list with a link for each call and loop that it is in, innermost first.
// Work-items that have come the same way have equal lists, and the one that is behind has the lesser.
struct cpu_place {
  const cpu_place* outer;
  std::uint64_t round;  // For a loop: how often it has gone round. For a call: which function it is.
  // Of the step, call or inner loop that it is at. Each half numbers them in an order of its own, so that one can lead
  // to another only if it is the lesser in both.
  std::uint64_t order;
};

// The size of `__sheaf_group_scratch()`: on a CPU four slots for each work-item, elsewhere two for each sub-group.
// It is aligned as a slot is.
inline constexpr std::size_t group_slot_bytes = 32;
inline constexpr std::size_t cpu_group_scratch_bytes = 4 * group_slot_bytes * max_group_size;
inline constexpr std::size_t gpu_group_scratch_bytes = 2 * group_slot_bytes * (max_group_size / sub_group_size);

}  // namespace sheaf::detail

extern "C" {

// Null outside kernels.
#ifdef __HIP_DEVICE_COMPILE__  // That pass has no `__thread`. The plug-in puts it back.
extern __attribute__((device)) sheaf::detail::cpu_work_item* __sheaf_item;
#else
SHEAF_API extern __thread sheaf::detail::cpu_work_item* __sheaf_item __attribute__((tls_model("initial-exec")));
#endif

// Folds to a constant, so code may branch on it at no cost.
inline sheaf::detail::target __sheaf_target() noexcept { return sheaf::detail::target::cpu_fibers; }

inline std::uint64_t __sheaf_group_id(unsigned axis) noexcept { return __sheaf_item->group_id[axis]; }
inline std::uint64_t __sheaf_group_count(unsigned axis) noexcept { return __sheaf_item->shape->groups[axis]; }
inline std::uint32_t __sheaf_local_id(unsigned axis) noexcept { return __sheaf_item->local_id[axis]; }
inline std::uint32_t __sheaf_local_size(unsigned axis) noexcept { return __sheaf_item->shape->local[axis]; }
// The running kernel's `required_sub_group_size`, or else `sub_group_size`. The plug-in folds it to a constant.
inline std::uint32_t __sheaf_sub_group_size() noexcept { return __sheaf_item->sub_group_size; }
// `lane` is the caller's place in its sub-group. Vector code knows it as a constant, and so the pattern of a shuffle.
inline std::uint32_t __sheaf_lane(std::uint32_t lane) noexcept { return lane; }
// The place in its sub-group of the calling work-item, whose linear local id is `item`.
inline std::uint32_t __sheaf_lane_of(std::uint32_t item) noexcept {
  const std::uint32_t lane = item % __sheaf_sub_group_size();
  return __sheaf_target() == sheaf::detail::target::cpu_loops ? __sheaf_lane(lane) : lane;
}

// The group's `launch_shape::local_bytes`. Local memory of a fixed size is a `static thread_local` variable with no
// initialiser that carries SHEAF_GROUP_LOCAL.
inline void* __sheaf_local_memory() noexcept { return __sheaf_item->local_memory; }
// On a CPU: the running group's instance of the variable that `key` stands for, or null outside kernels. The plug-in
// turns SHEAF_GROUP_LOCAL variables into calls of this, so that they take no thread-local storage.
SHEAF_API void* __sheaf_group_variable(const void* key, std::size_t bytes, std::size_t alignment) noexcept;
// Local memory for group collectives to pass values through.
inline void* __sheaf_group_scratch() noexcept { return __sheaf_item->group_scratch; }
// Null, or else local memory that the group has not used and will not use again, so that it needs no barrier before it
// is written or after it is read. It is aligned as a slot is. All work-items of the group make the call.
inline void* __sheaf_single_use_scratch(std::size_t /*bytes*/) noexcept { return nullptr; }

// Waits for each work-item of the group that has not returned, and orders memory among them.
SHEAF_API void __sheaf_group_barrier() noexcept;

// Sub-group operations. The lanes in `mask` that exist and have not returned all make the same call. Lanes and
// the bits of masks count from the sub-group's start, and bits beyond its size are ignored.
SHEAF_API void __sheaf_sub_group_barrier(std::uint32_t mask) noexcept;
// `lane` counts modulo `__sheaf_sub_group_size()`.
SHEAF_API std::uint32_t __sheaf_shuffle(std::uint32_t mask, std::uint32_t value, std::uint32_t lane) noexcept;
// A shuffle from the lane that is `distance` below or above `own`, the caller's, or from `own` if that is off the end.
inline std::uint32_t __sheaf_shuffle_up(std::uint32_t mask, std::uint32_t value, std::uint32_t own,
                                        std::uint32_t distance) noexcept {
  return __sheaf_shuffle(mask, value, own >= distance ? own - distance : own);
}
inline std::uint32_t __sheaf_shuffle_down(std::uint32_t mask, std::uint32_t value, std::uint32_t own,
                                          std::uint32_t distance) noexcept {
  return __sheaf_shuffle(mask, value, own + distance < __sheaf_sub_group_size() ? own + distance : own);
}
SHEAF_API std::uint32_t __sheaf_ballot(std::uint32_t mask, bool vote) noexcept;
// The lanes that are making this call together, for sub-group operations in divergent code. Without the plug-in,
// calls are told apart by their return address, so a wrapper must be `always_inline`.
#ifdef __clang__
__attribute__((convergent, nomerge))
#endif
SHEAF_API std::uint32_t __sheaf_active_lanes() noexcept;

// On a CPU: reports an atomic or volatile access that found one value and left another, or the same. If the work-item
// keeps finding the same values, others get to run. `place` may be null. `where` is the source line, or null if the
// access is known not to be how a loop waits. The plug-in adds these calls; without it `atomic_ref` makes them.
SHEAF_API void __sheaf_poll(const sheaf::detail::cpu_place* place, const void* address, std::uint64_t found,
                            std::uint64_t left, const char* where) noexcept;

// Returns `address`. An `__atomic_*` operation on the result needs to be atomic only within the scope.
inline void* __sheaf_atomic_scope(void* address, sheaf::detail::scope) noexcept { return address; }
// `order` is one of the `__ATOMIC_*` constants.
inline void __sheaf_fence(int order, sheaf::detail::scope within) noexcept {
  if (within > sheaf::detail::scope::work_group) {
    __atomic_thread_fence(order);
  } else {
    __atomic_signal_fence(order);
  }
}

// For hierarchical kernels on GPUs. As they are written the group's leader runs them alone, and these two say so. Where
// the plug-in can spread one over the group, every work-item makes both calls, and gets true: `run` then does only the
// caller's share, and the variable at `address` is the caller's own.
inline void __sheaf_each_work_item(void (*run)(const void* state, bool is_spread), const void* state) noexcept {
  run(state, false);
}
inline bool __sheaf_is_private(const void* /*address*/, std::size_t /*size*/) noexcept { return false; }

// The running kernel's instance of the variable whose host object is `host` (see `image_variable`).
SHEAF_API void* __sheaf_global_address(const void* host, std::size_t size) noexcept __attribute__((const));

}  // extern "C"

#ifdef __clang__
#define SHEAF_ANNOTATE(text) __attribute__((annotate(text)))
#else
#define SHEAF_ANNOTATE(text)
#endif

#define SHEAF_GROUP_LOCAL SHEAF_ANNOTATE("sheaf.local")
// Marks a function that kernels of other files may call.
#define SHEAF_EXTERNAL SHEAF_ANNOTATE("sheaf.external")
// Marks the definition of a `kernel_record`, which is how the plug-in finds kernels.
#define SHEAF_KERNEL_RECORD SHEAF_ANNOTATE("sheaf.kernel")
