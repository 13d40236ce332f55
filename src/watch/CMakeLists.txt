target_sources(sheaf_objects PRIVATE live_objects.cpp)
