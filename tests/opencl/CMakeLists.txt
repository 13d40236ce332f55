# The stand-in's symbols are resolved before a sanitizer could start.
if(SHEAF_SANITIZE)
  return()
endif()

# It stands in for the system's loader, in a directory of its own.
add_library(plain_opencl SHARED plain_platform.cpp)
target_include_directories(plain_opencl PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(plain_opencl PROPERTIES OUTPUT_NAME OpenCL SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plain)
add_test(NAME opencl.SaysWhyAPlatformIsLeftOut
  COMMAND ${CMAKE_COMMAND} -E env --unset=SHEAF_DEVICE LD_LIBRARY_PATH=$<TARGET_FILE_DIR:plain_opencl> $<TARGET_FILE:sheaf_tool> devices)
set_tests_properties(opencl.SaysWhyAPlatformIsLeftOut PROPERTIES PASS_REGULAR_EXPRESSION
  "'Plain' is left out, as its device 'Plain' lacks SPIR-V 1.2 or later and cl_intel_unified_shared_memory")

sheaf_add_test(opencl INTERNAL SOURCES host_side_test.cpp)
