sheaf_plugin_sources(
  atomics.cpp copy_kernels.cpp cpu_compiler.cpp cut_barriers.cpp flatten.cpp group_loops.cpp idle_items.cpp
  accurate_math.cpp ir.cpp math_calls.cpp merge_accesses.cpp
  prefetch.cpp prepare_lanes.cpp private_arrays.cpp schedule.cpp shapes.cpp split_values.cpp vectorize.cpp versions.cpp
  widen_calls.cpp widen_memory.cpp widen_values.cpp)
