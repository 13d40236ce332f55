target_sources(sheaf_objects PRIVATE backend.cpp failed_assert.cpp images.cpp monitor.cpp print_ring.cpp
  program_cache.cpp)
add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(opencl)
