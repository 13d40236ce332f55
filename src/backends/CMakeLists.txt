target_sources(sheaf_objects PRIVATE backend.cpp failed_assert.cpp images.cpp monitor.cpp)
add_subdirectory(cpu)
add_subdirectory(cuda)
