target_sources(sheaf_objects PRIVATE objects.cpp shared_objects.cpp work.cpp)
