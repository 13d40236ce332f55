target_sources(sheaf_objects PRIVATE version.cpp)
target_compile_definitions(sheaf_objects PRIVATE SHEAF_VERSION="${PROJECT_VERSION}")
