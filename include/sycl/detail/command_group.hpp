// The seam between `handler` and the kernel forms: where a form leaves its kernel, shape and closure.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <type_traits>
#include <utility>

#include <sheaf/detail/export.hpp>
#include <sheaf/detail/kernel_abi.hpp>
#include <sycl/detail/accessor_core.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/detail/specialization_values.hpp>

namespace sheaf::detail {
class Submission;
}

namespace sycl::detail {

// What a kernel form needs to know about the device to pick a shape.
struct launch_hints {
  bool runs_spans;  // The device calls `kernel_record::span` where there is one; else `item`, in work-groups.
  std::uint32_t compute_units;
  std::uint32_t max_group_size;
};

// What a launch's properties ask of it. Axes are in the order of `launch_shape`.
struct launch_requests {
  std::size_t most_local[3] = {SIZE_MAX, SIZE_MAX, SIZE_MAX};
  std::size_t most_items = SIZE_MAX;
  bool is_cooperative = false;
};

// One command group under construction. It lives on the submitting thread's stack for the length of `submit`.
class SHEAF_API command_group {
 public:
  explicit command_group(sheaf::detail::Submission& submission) : submission_(submission) {}

  launch_hints hints() const;

  // Reserves local memory in each work-group and returns its offset from `__sheaf_local_memory()`.
  std::size_t reserve_local(std::size_t bytes, std::size_t alignment);

  // Makes the command a launch. `shape.local_bytes` is ignored: it is what `reserve_local` has handed out.
  template <class Closure>
  void set_kernel(sheaf::detail::kernel_record& record, const sheaf::detail::launch_shape& shape, Closure&& closure) {
    emplace(std::forward<Closure>(closure));
    set_launch(record, shape);
  }

  // They count for the kernel that is set afterwards.
  launch_requests& requests() { return requests_ ? *requests_ : requests_.emplace(); }

  // For a kernel with `reqd_work_group_size`: the first throws unless `local` is that size, and the second makes it so.
  void check_group_size(const sheaf::detail::kernel_record& kernel, int dimensions, const std::size_t* local) const;
  static void pick_group_size(const sheaf::detail::kernel_record& kernel, int dimensions, std::size_t* local);
  // For a hierarchical kernel that is given no size. `local` starts out as ones, which suit a CPU.
  void choose_group_size(const sheaf::detail::kernel_record& kernel, int dimensions, std::size_t* local) const;

  // Makes the command a host task.
  template <class Task>
  void set_host_task(Task&& task) {
    using closure = host_task_closure<std::decay_t<Task>>;
    void* room = allocate_closure(sizeof(closure), alignof(closure));
    task_buffers_ = &(::new (room) closure{{}, std::forward<Task>(task)})->buffers;
    if constexpr (!std::is_trivially_destructible_v<std::decay_t<Task>>) set_closure_destructor(destroy<closure>);
    set_host_call([](void* stored) {
      closure& own = *static_cast<closure*>(stored);
      const host_task_scope scope(own.buffers);
      own.task();
    });
  }

  // The host task hands its accessors' memory to the driver, so that stays on the device.
  void use_device_memory() { uses_device_memory_ = true; }

  // Does nothing unless the accessor is a placeholder. `buffer_bytes` is the size of its buffer or sub-buffer.
  void require(const accessor_core& accessor, const access_request& request, std::size_t buffer_bytes);
  // The first element of an accessor that the command requires.
  char* address_of(const accessor_core& accessor) const;

  // Makes the command a copy of as many bytes as `source` has. `owner` is kept until it has run.
  void set_copy(const strided_region& destination, const strided_region& source, std::shared_ptr<const void> owner);
  void set_fill(void* destination, const void* pattern, std::size_t pattern_size, std::size_t count);
  void set_update_host(const accessor_core& accessor);

  // Called when the command group function has returned: gives the accessors in the closure their addresses.
  void finish();

  // The kernel will have to be in this bundle.
  void use_bundle(handle bundle) { bundle_ = std::move(bundle); }
  bool has_bundle() const { return bundle_.get() != nullptr; }

  bool has_specializations() const { return specializations_ && !specializations_->empty(); }

  specialization_values& specializations() {
    if (!specializations_) specializations_ = std::make_unique<specialization_values>();
    return *specializations_;
  }

  // The values for the kernel to copy. No more may be set.
  const specialization_values& bind_specializations() {
    specializations_bound_ = true;
    return specializations();
  }

  template <auto& Id>
  void specialize(const specialization_t<Id>& value) {
    if (specializations_bound_) fail(errc::invalid, "set specialization constants before the kernel that reads them");
    specializations().set<Id>(value);
  }

  sheaf::detail::Submission& submission() const { return submission_; }

 private:
  // `finish` fills `buffers` in, and then sees to it that they are destroyed.
  template <class Task>
  struct host_task_closure {
    required_buffers buffers;
    Task task;
  };

  template <class Closure>
  static void destroy(void* closure) {
    static_cast<Closure*>(closure)->~Closure();
  }

  template <class Closure>
  void emplace(Closure&& closure) {
    using stored = std::decay_t<Closure>;
    ::new (allocate_closure(sizeof(stored), alignof(stored))) stored(std::forward<Closure>(closure));
    if constexpr (!std::is_trivially_destructible_v<stored>) {
      set_closure_destructor(destroy<stored>);
      // A closure with a `stream` is the one kind whose destructor may throw.
      closure_owns_memory_ = std::is_nothrow_destructible_v<stored>;
    }
  }

  void* allocate_closure(std::size_t size, std::size_t alignment);
  void set_closure_destructor(void (*destroy)(void*)) noexcept;
  void check_bundle(const sheaf::detail::kernel_record& kernel) const;
  void check_device(const sheaf::detail::kernel_record& kernel) const;
  void set_launch(sheaf::detail::kernel_record& record, const sheaf::detail::launch_shape& shape);
  void meet_requests(const sheaf::detail::kernel_record& kernel);
  void set_host_call(void (*call)(void*));
  void serve_placeholders_on_heap();

  sheaf::detail::Submission& submission_;
  std::unique_ptr<specialization_values> specializations_;
  handle bundle_;
  required_buffers* task_buffers_ = nullptr;  // At the start of the closure, if that is a host task's.
  bool specializations_bound_ = false;
  bool uses_device_memory_ = false;
  bool closure_owns_memory_ = false;
  // The buffers that placeholders were required for, and those for which one's `host_address` is not in the buffer.
  // A buffer shares its bit with others, so these sets may be too large.
  std::uint64_t with_placeholders_ = 0;
  std::uint64_t with_stale_placeholders_ = 0;
  std::optional<launch_requests> requests_;
};

}  // namespace sycl::detail
