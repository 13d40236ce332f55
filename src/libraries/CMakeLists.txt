# The math libraries and their faces. They are a library of their own, on the runtime's SYCL and HIP interfaces.
find_path(KISSFFT_INCLUDE_DIR kissfft/kissfft.hh)
if(NOT KISSFFT_INCLUDE_DIR)
  message(FATAL_ERROR "The math libraries need KISS FFT's header: install libkissfft-dev, or pass -DSHEAF_MATH=OFF")
endif()

set(hosts common/destination.cpp common/elements.cpp common/error.cpp common/nvidia.cpp common/openblas.cpp
          common/operand.cpp common/vendor.cpp blas/blas.cpp blas/with_cublas.cpp blas/with_openblas.cpp fft/fft.cpp
          fft/with_cufft.cpp lapack/lapack.cpp lapack/with_cusolver.cpp
          lapack/with_openblas.cpp)
set(arithmetic blas/blocked_gemm.cpp fft/on_cpu.cpp)
set(blas_kernels blas/portable_reductions.cpp blas/portable_updates.cpp blas/tiled_gemm.cpp)
set(other_kernels fft/scale.cpp lapack/conversions.cpp lapack/small_lu.cpp random/random.cpp)
set(faces faces/hip/blas.cpp faces/hip/blas_handle.cpp faces/hip/call.cpp faces/hip/fft.cpp faces/hip/rand.cpp
          faces/hip/solvers.cpp faces/mkl/blas.cpp faces/mkl/call.cpp faces/mkl/dft.cpp faces/mkl/lapack.cpp
          faces/mkl/rng.cpp)

add_library(sheaf_math SHARED ${hosts} ${arithmetic} ${faces} $<TARGET_OBJECTS:sheaf_math_kernels>)
add_library(sheaf_math_kernels OBJECT ${blas_kernels} ${other_kernels})
add_library(Sheaf::math ALIAS sheaf_math)
add_sycl_to_target(TARGET sheaf_math_kernels ARCHITECTURES ${SHEAF_ARCHITECTURES})
target_link_libraries(sheaf_math PUBLIC sheaf PRIVATE ${CMAKE_DL_LIBS})
target_link_options(sheaf_math PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions LINKER:--no-undefined
                                       LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(sheaf_math PROPERTIES SOVERSION 1 EXPORT_NAME math INSTALL_RPATH $ORIGIN
                                            LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# No face has the algorithms, so they are linked into those who use them, and the library needs no Highway.
find_library(SHEAF_HIGHWAY_SORT hwy_contrib)
set(algorithm_kernels algorithms/gather.cpp algorithms/merge_sort.cpp algorithms/radix_sort.cpp algorithms/scan.cpp
                      algorithms/select.cpp algorithms/sort.cpp algorithms/quick_sort.cpp)
add_library(sheaf_algorithms STATIC EXCLUDE_FROM_ALL ${algorithm_kernels})
add_sycl_to_target(TARGET sheaf_algorithms ARCHITECTURES ${SHEAF_ARCHITECTURES})
target_link_libraries(sheaf_algorithms PUBLIC sheaf_math)
if(SHEAF_HIGHWAY_SORT)
  target_link_libraries(sheaf_algorithms PRIVATE ${SHEAF_HIGHWAY_SORT})
elseif(SHEAF_PYTHON OR SHEAF_TESTS)
  message(FATAL_ERROR "The Python package and the tests need Highway's sort: install libhwy-dev")
endif()

foreach(target sheaf_math sheaf_math_kernels sheaf_algorithms)
  target_include_directories(${target} PRIVATE ..)
  target_compile_options(${target} PRIVATE -O2)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                                             UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endforeach()
target_include_directories(sheaf_math SYSTEM PRIVATE ${KISSFFT_INCLUDE_DIR})
foreach(group hosts blas_kernels other_kernels faces algorithm_kernels)
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()
# Complex products need no care for infinities in a transform, and would otherwise each test for them.
set_source_files_properties(fft/on_cpu.cpp PROPERTIES COMPILE_OPTIONS -fcx-limited-range)
set_source_files_properties(blas/blocked_gemm.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
