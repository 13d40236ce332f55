add_executable(sheaf_tool main.cpp devices.cpp)
target_link_libraries(sheaf_tool PRIVATE sheaf_objects)
target_compile_options(sheaf_tool PRIVATE -O1)
set_target_properties(sheaf_tool PROPERTIES OUTPUT_NAME sheaf UNITY_BUILD ON)
