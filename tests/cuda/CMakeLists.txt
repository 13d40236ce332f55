if(NOT SHEAF_COMPILER)
  return()
endif()

add_library(mock_cuda_driver SHARED mock_driver.cpp mock_driver_defaults.cpp mock_graphs.cpp mock_streams.cpp)
target_include_directories(mock_cuda_driver PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(mock_cuda_driver PRIVATE -O0)
set_target_properties(mock_cuda_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY
                                                                               ${CMAKE_CURRENT_BINARY_DIR})

sheaf_add_test(cuda KERNELS SOURCES busy_streams_test.cpp driver_rules_test.cpp)
target_compile_options(cuda_test PRIVATE -O0)
# Once the program has it, this is the libcuda.so.1 that the back end finds.
target_link_libraries(cuda_test PRIVATE -Wl,--no-as-needed mock_cuda_driver)

sheaf_add_test(cuda_header INTERNAL SOURCES declarations_test.cpp)
find_path(SHEAF_CUDA_HEADERS cuda.h PATHS /usr/local/cuda/include)
if(SHEAF_CUDA_HEADERS)
  target_include_directories(cuda_header_test SYSTEM PRIVATE ${SHEAF_CUDA_HEADERS})
endif()
