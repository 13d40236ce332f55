target_sources(sheaf_objects PRIVATE failed_assert.cpp monitor.cpp)
add_subdirectory(spirv)
