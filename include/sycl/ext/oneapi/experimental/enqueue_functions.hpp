// oneAPI's free functions that submit commands. Each takes a handler, or else a queue, and returns no event.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <sycl/ext/oneapi/properties.hpp>
#include <sycl/queue.hpp>

#define SYCL_EXT_ONEAPI_ENQUEUE_FUNCTIONS 1

namespace sycl::detail {

template <class Target>
using if_enqueues =
    std::enable_if_t<std::is_same_v<std::decay_t<Target>, handler> || std::is_same_v<std::decay_t<Target>, queue>>;

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <class Range, class Properties = empty_properties_t>
class launch_config {
  static_assert(is_property_list_v<Properties>, "a launch_config takes a list of properties");

 public:
  launch_config(Range space, Properties list = {}) : space_(space), list_(list) {}
  const Range& get_range() const { return space_; }
  const Properties& get_properties() const { return list_; }

 private:
  Range space_;
  Properties list_;
};

template <class CommandGroup>
event submit_with_event(const queue& target, CommandGroup&& commands) {
  return target.submit(std::forward<CommandGroup>(commands));
}
template <class CommandGroup>
event submit_with_event(const queue& target, empty_properties_t /*properties*/, CommandGroup&& commands) {
  return target.submit(std::forward<CommandGroup>(commands));
}
template <class CommandGroup>
void submit(const queue& target, CommandGroup&& commands) {
  target.submit(std::forward<CommandGroup>(commands));
}
template <class CommandGroup>
void submit(const queue& target, empty_properties_t /*properties*/, CommandGroup&& commands) {
  target.submit(std::forward<CommandGroup>(commands));
}

template <class Name = sycl::detail::unnamed_kernel, class Target, class Kernel>
SHEAF_LOCAL sycl::detail::if_enqueues<Target> single_task(Target&& target, const Kernel& kernel) {
  target.template single_task<Name>(kernel);
}

// Here the reductions come after the kernel.
#define SHEAF_LAUNCH(function, Space)                                                                                \
  template <class Name = sycl::detail::unnamed_kernel, class Target, int Dimensions, class Kernel,                   \
            class... Reductions>                                                                                     \
  SHEAF_LOCAL sycl::detail::if_enqueues<Target> function(Target&& target, Space<Dimensions> space,                   \
                                                         const Kernel& kernel, Reductions&&... reductions) {         \
    target.template parallel_for<Name>(space, reductions..., kernel);                                                \
  }                                                                                                                  \
  template <class Name = sycl::detail::unnamed_kernel, class Target, int Dimensions, class Properties, class Kernel, \
            class... Reductions>                                                                                     \
  SHEAF_LOCAL sycl::detail::if_enqueues<Target> function(Target&& target,                                            \
                                                         launch_config<Space<Dimensions>, Properties> config,        \
                                                         const Kernel& kernel, Reductions&&... reductions) {         \
    target.template parallel_for<Name>(config.get_range(), config.get_properties(), reductions..., kernel);          \
  }
SHEAF_LAUNCH(parallel_for, range)
SHEAF_LAUNCH(nd_launch, nd_range)
#undef SHEAF_LAUNCH

template <class Target>
sycl::detail::if_enqueues<Target> memcpy(Target&& target, void* destination, const void* source, std::size_t bytes) {
  target.memcpy(destination, source, bytes);
}
template <class Target, class T>
sycl::detail::if_enqueues<Target> copy(Target&& target, const T* source, T* destination, std::size_t count) {
  target.copy(source, destination, count);
}
template <class Target>
sycl::detail::if_enqueues<Target> memset(Target&& target, void* destination, int value, std::size_t bytes) {
  target.memset(destination, value, bytes);
}
template <class Target, class T>
sycl::detail::if_enqueues<Target> fill(Target&& target, T* destination, const T& pattern, std::size_t count) {
  target.fill(destination, pattern, count);
}
template <class Target>
sycl::detail::if_enqueues<Target> prefetch(Target&& target, const void* address, std::size_t bytes) {
  target.prefetch(address, bytes);
}
template <class Target>
sycl::detail::if_enqueues<Target> mem_advise(Target&& target, const void* address, std::size_t bytes, int advice) {
  target.mem_advise(address, bytes, advice);
}

inline void barrier(handler& group) { group.ext_oneapi_barrier(); }
inline void barrier(const queue& target) { target.ext_oneapi_submit_barrier(); }
inline void partial_barrier(handler& group, sycl::detail::event_list after) { group.ext_oneapi_barrier(after); }
inline void partial_barrier(const queue& target, sycl::detail::event_list after) {
  target.ext_oneapi_submit_barrier(after);
}

}  // namespace sycl::ext::oneapi::experimental
