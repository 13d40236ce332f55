find_package(nlohmann_json 3.11 REQUIRED)

file(READ report_page.html page)
file(CONFIGURE OUTPUT report_page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report_page.html)

add_executable(sheaf_tool check.cpp devices.cpp env.cpp main.cpp program.cpp report.cpp report_json.cpp
                          report_text.cpp suppressions.cpp symbols.cpp trace.cpp)
target_include_directories(sheaf_tool PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(sheaf_tool PRIVATE sheaf_objects nlohmann_json::nlohmann_json)
target_compile_options(sheaf_tool PRIVATE -O1)
set_target_properties(sheaf_tool PROPERTIES OUTPUT_NAME sheaf UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
