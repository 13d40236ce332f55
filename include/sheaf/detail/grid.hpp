// What the work-groups of a cooperative launch do together. Only the CPU and NVIDIA's GPUs have such launches.
#pragma once

#include <sheaf/detail/builtins.hpp>

#ifdef __HIP__
#pragma clang force_cuda_host_device begin
#endif

extern "C" {
SHEAF_API bool __sheaf_is_cooperative() noexcept;
// One work-item of each group calls it. It waits for the others, and orders memory among them.
SHEAF_API void __sheaf_grid_barrier() noexcept;
}

namespace sheaf::detail {

inline bool is_cooperative_launch() {
  const target running_on = __sheaf_target();
  const bool may_be =
      running_on == target::cpu_fibers || running_on == target::cpu_loops || running_on == target::nvptx;
  return may_be && __sheaf_is_cooperative();
}

// `refuse` stops a kernel that was launched in another way.
template <class Refuse>
void synchronize_groups(Refuse refuse) {
  __sheaf_group_barrier();
  if ((__sheaf_local_id(0) | __sheaf_local_id(1) | __sheaf_local_id(2)) == 0) {
    if (is_cooperative_launch()) {
      __sheaf_grid_barrier();
    } else {
      refuse();
    }
  }
  __sheaf_group_barrier();
}

}  // namespace sheaf::detail

#ifdef __HIP__
#pragma clang force_cuda_host_device end
#endif
