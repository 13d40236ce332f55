target_sources(sheaf_objects PRIVATE kernel_names.cpp launch_limits.cpp modules.cpp variables.cpp)
