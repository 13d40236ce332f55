target_sources(sheaf_objects PRIVATE failed_assert.cpp monitor.cpp program_cache.cpp)
add_subdirectory(spirv)
