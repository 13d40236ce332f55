target_sources(sheaf_objects PRIVATE dot.cpp executable.cpp graph.cpp graph_plan.cpp hazards.cpp recorded_queue.cpp
  work.cpp)
