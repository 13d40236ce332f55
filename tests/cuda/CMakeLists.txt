if(NOT SHEAF_COMPILER)
  return()
endif()

add_library(mock_cuda_driver SHARED mock_driver.cpp mock_driver_defaults.cpp)
target_include_directories(mock_cuda_driver PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(mock_cuda_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY
                                                                               ${CMAKE_CURRENT_BINARY_DIR})

sheaf_add_test(cuda KERNELS SOURCES driver_rules_test.cpp)
# Once the program has it, this is the libcuda.so.1 that the back end finds.
target_link_libraries(cuda_test PRIVATE -Wl,--no-as-needed mock_cuda_driver)
