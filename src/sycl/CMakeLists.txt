target_sources(sheaf_objects PRIVATE launch_shape.cpp)
target_sources(sheaf_objects PRIVATE stream.cpp)
