// Gives each thread a workspace, and runs spans and work-groups in it.
#include "backends/cpu/executor.hpp"

#include <pthread.h>

#include <cstddef>
#include <new>

#include <sheaf/detail/builtins.hpp>

#include "backends/cpu/group_runner.hpp"
#include "backends/cpu/mapping.hpp"
#include "backends/cpu/sanitizers.hpp"

__thread sheaf::detail::cpu_work_item* __sheaf_item __attribute__((tls_model("initial-exec"))) = nullptr;

namespace sheaf::detail::cpu {
namespace {

// It is the start of a mapping of its own, so each array is aligned to a page.
class Workspace {
 public:
  static Workspace& of_this_thread() { return own_ != nullptr ? *own_ : create(); }

  cpu_work_item& begin_launch(const kernel_record& kernel, const launch_shape& shape) noexcept {
    if (__asan_poison_memory_region && shape.local_bytes != usable_bytes_) {
      usable_bytes_ = shape.local_bytes;
      __asan_poison_memory_region(local_memory_, sizeof local_memory_);
      __asan_unpoison_memory_region(local_memory_, usable_bytes_);
    }
    const auto required = static_cast<std::uint32_t>(kernel.required_sub_group_size);
    state_ = {&shape, {}, {}, local_memory_, group_scratch_, 0, required != 0 ? required : sub_group_size};
    return state_;
  }

  GroupRunner& runner() noexcept { return runner_; }

 private:
  Workspace() : split_guards_(install_guard(guard_) ? 1 : 0) {}

  // A key's destructor runs after those of `thread_local` objects, and runs again if one after it launches.
  static Workspace& create() {
    static const pthread_key_t key = [] {
      pthread_key_t created;
      if (pthread_key_create(&created, destroy) != 0) throw std::bad_alloc();
      return created;
    }();
    own_ = new (map_memory(sizeof(Workspace))) Workspace;
    if (pthread_setspecific(key, own_) != 0) {
      destroy(own_);
      throw std::bad_alloc();
    }
    return *own_;
  }

  static void destroy(void* stored) noexcept {
    auto* workspace = static_cast<Workspace*>(stored);
    const unsigned split_guards = workspace->split_guards_;
    workspace->~Workspace();
    if (__asan_unpoison_memory_region) __asan_unpoison_memory_region(stored, local_memory_bytes);
    unmap_memory(stored, sizeof(Workspace), split_guards);
    own_ = nullptr;
  }

  static inline thread_local Workspace* own_ = nullptr;

  std::byte local_memory_[local_memory_bytes];
  std::byte guard_[guard_bytes];
  std::byte group_scratch_[cpu_group_scratch_bytes];
  unsigned split_guards_;
  std::uint64_t usable_bytes_ = local_memory_bytes;
  cpu_work_item state_{};
  GroupRunner runner_{state_};
};

// Calls `run` with `state.group_id` at each of the units in turn.
template <class Run>
void for_each_unit(cpu_work_item& state, std::uint64_t begin, std::uint64_t end, Run run) {
  const std::uint64_t* groups = state.shape->groups;
  std::uint64_t x = begin % groups[0], y = begin / groups[0] % groups[1], z = begin / groups[0] / groups[1];
  for (std::uint64_t unit = begin; unit < end; ++unit) {
    state.group_id[0] = x, state.group_id[1] = y, state.group_id[2] = z;
    run(unit);
    if (++x == groups[0]) x = 0, ++y;
    if (y == groups[1]) y = 0, ++z;
  }
}

struct InKernel {
  explicit InKernel(cpu_work_item& state) { __sheaf_item = &state; }
  ~InKernel() { __sheaf_item = nullptr; }
};

}  // namespace

void run_on_fibers(item_function item, const void* closure, std::uint64_t begin, std::uint64_t end) {
  GroupRunner& runner = Workspace::of_this_thread().runner();
  runner.prepare(item, closure);
  for_each_unit(*__sheaf_item, begin, end, [&](std::uint64_t) { runner.run_group(); });
}

void run_units(const kernel_record& kernel, const void* closure, const launch_shape& shape, std::uint64_t begin,
               std::uint64_t end) {
  if (begin >= end) return;
  cpu_work_item& state = Workspace::of_this_thread().begin_launch(kernel, shape);
  const InKernel in_kernel(state);
  if (kernel.span == nullptr) {
    run_on_fibers(kernel.item, closure, begin, end);
  } else if ((kernel.flags & (kernel_record::may_assert | kernel_record::publishes_ids)) == kernel_record::may_assert) {
    for_each_unit(state, begin, end, [&](std::uint64_t unit) { kernel.span(closure, &shape, unit, unit + 1); });
  } else {
    kernel.span(closure, &shape, begin, end);
  }
}

}  // namespace sheaf::detail::cpu
