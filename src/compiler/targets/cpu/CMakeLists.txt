sheaf_plugin_sources(
  accurate_math.cpp atomics.cpp calls.cpp copy_kernels.cpp cpu_compiler.cpp cut_barriers.cpp fiber_items.cpp
  fiber_regions.cpp
  fiber_steps.cpp finish_kernels.cpp flatten.cpp group_loops.cpp idle_items.cpp ir.cpp lane_masks.cpp lockstep.cpp
  math_calls.cpp memory.cpp merge_accesses.cpp pass_names.cpp prefetch.cpp prepare_kernels.cpp prepare_lanes.cpp
  private_arrays.cpp schedule.cpp shapes.cpp split_values.cpp vectorize.cpp versions.cpp waits.cpp widen_calls.cpp
  widen_memory.cpp widen_values.cpp)
