sheaf_plugin_sources(
  accurate_math.cpp assume_guards.cpp atomics.cpp bound_indices.cpp calls.cpp closure_copies.cpp copy_kernels.cpp
  costs.cpp cpu_compiler.cpp cubed_roots.cpp cut_barriers.cpp early_returns.cpp equal_choices.cpp fiber_items.cpp
  fiber_regions.cpp fiber_steps.cpp finish_kernels.cpp finish_vectors.cpp fixed_values.cpp flatten.cpp group_loops.cpp
  guard_divisions.cpp halves.cpp idle_items.cpp ir.cpp isolate_lockstep.cpp isolate_waits.cpp lane_masks.cpp
  lockstep.cpp math_calls.cpp memory.cpp merge_accesses.cpp object_text.cpp pack_lanes.cpp pass_names.cpp prefetch.cpp
  prepare_kernels.cpp prepare_lanes.cpp private_arrays.cpp row_axis.cpp row_body.cpp schedule.cpp shapes.cpp shards.cpp
  sines.cpp split_values.cpp streaming_stores.cpp vectorize.cpp versions.cpp waits.cpp wide_masks.cpp widen_calls.cpp
  widen_divisions.cpp widen_gathers.cpp widen_memory.cpp widen_reciprocals.cpp widen_rows.cpp widen_values.cpp)
