target_sources(sheaf_objects PRIVATE device.cpp memory_pool.cpp regions.cpp)
