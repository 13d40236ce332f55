target_sources(sheaf_objects PRIVATE images.cpp kernel_names.cpp launch_limits.cpp program.cpp variables.cpp)
