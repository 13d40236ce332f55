target_sources(sheaf_objects PRIVATE failed_assert.cpp monitor.cpp print_ring.cpp program_cache.cpp spirv_launch.cpp)
