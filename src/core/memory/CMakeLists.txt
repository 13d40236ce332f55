target_sources(sheaf_objects PRIVATE allocations.cpp memory_pool.cpp)
