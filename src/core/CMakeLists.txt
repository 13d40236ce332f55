target_sources(
  sheaf_objects
  PRIVATE allocations.cpp command.cpp context.cpp device.cpp device_filter.cpp error_sink.cpp executable.cpp fork.cpp
          graph.cpp graph_plan.cpp
          handles.cpp host_access.cpp host_threads.cpp kernel_names.cpp launch_limits.cpp ledger.cpp libraries.cpp
          memory_pool.cpp modules.cpp object.cpp platform.cpp progress.cpp queue.cpp root.cpp shutdown.cpp
          storage.cpp submission.cpp timeline.cpp timeline_lease.cpp variables.cpp waits.cpp)
