# The math libraries, on the default device: as it finds its vendor's libraries, and without them.
sheaf_add_test(libraries SOURCES algorithms_test.cpp blas_test.cpp fft_test.cpp hip_test.cpp lapack_test.cpp
                                 mkl_lapack_test.cpp mkl_test.cpp random_test.cpp)
target_include_directories(libraries_test PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(libraries_test PRIVATE -O0)
target_link_libraries(libraries_test PRIVATE sheaf_algorithms ${CMAKE_DL_LIBS})
set_target_properties(libraries_test PROPERTIES CXX_STANDARD 20 UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_test(NAME libraries.WithoutVendors COMMAND libraries_test)
set_tests_properties(libraries.WithoutVendors PROPERTIES ENVIRONMENT SHEAF_VENDOR_LIBRARIES=0 TIMEOUT 120)

# The kernels that only GPUs use.
add_test(NAME libraries.opencl COMMAND sh -c [["$0" devices | grep -q 'select with.*=opencl' || exit 77; exec "$@"]]
         $<TARGET_FILE:sheaf_tool> $<TARGET_FILE:libraries_test> --gtest_filter=Algorithms.*:Blas.GemmOfSeveralBlocks:Blas.ReductionsKeepTheirRange-*EveryWidth)
set_tests_properties(libraries.opencl PROPERTIES ENVIRONMENT SHEAF_DEVICE=opencl SKIP_RETURN_CODE 77 TIMEOUT 120)

if(SHEAF_COMPILER)
  add_test(NAME libraries.StandIns COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/stand_ins.sh ${PROJECT_BINARY_DIR})
endif()
