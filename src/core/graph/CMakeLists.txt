target_sources(sheaf_objects PRIVATE executable.cpp graph.cpp graph_plan.cpp)
