target_sources(sheaf_objects PRIVATE objects.cpp work.cpp)
