# The driver and the plug-in are never built with a sanitizer.
if(NOT SHEAF_COMPILER OR SHEAF_SANITIZE)
  return()
endif()

sheaf_add_test(driver SOURCES driver_test.cpp lowering_test.cpp)
target_compile_definitions(driver_test PRIVATE
  SHEAF_BUILD="${PROJECT_BINARY_DIR}" SHEAF_HERE="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(driver_test sheaf_driver)

sheaf_add_test(code_choice INTERNAL SOURCES code_choice_test.cpp)

add_library(device_functions SHARED device_functions.cpp)
add_sycl_to_target(TARGET device_functions TARGETS cpu cuda opencl)
set_target_properties(device_functions PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
sheaf_add_test(device_code KERNELS SOURCES device_code_test.cpp)
target_link_libraries(device_code_test PRIVATE device_functions)

sheaf_add_test(warps SOURCES warps_test.hip)
target_compile_options(warps_test PRIVATE --sheaf-targets=cuda -Wno-pass-failed)
