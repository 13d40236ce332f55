target_sources(sheaf_objects PRIVATE adapter.cpp device_filter.cpp fork.cpp libraries.cpp platform.cpp root.cpp shutdown.cpp)
