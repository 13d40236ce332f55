target_sources(sheaf_objects PRIVATE launch_shape.cpp)
