# Stands in for oneMKL's package MKL. It has the SYCL interfaces of BLAS, DFT and RNG, and not those of C or Fortran.
get_filename_component(MKL_ROOT "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(MKL_INCLUDE "${MKL_ROOT}/include")
set(MKL_IMPORTED_TARGETS MKL::MKL_SYCL MKL::MKL_DPCPP MKL::MKL_SYCL::BLAS MKL::MKL_SYCL::DFT MKL::MKL_SYCL::LAPACK
                         MKL::MKL_SYCL::RNG)

foreach(_sheaf_target IN LISTS MKL_IMPORTED_TARGETS)
  if(NOT TARGET ${_sheaf_target})
    add_library(${_sheaf_target} SHARED IMPORTED)
    set_target_properties(${_sheaf_target} PROPERTIES
      IMPORTED_LOCATION "${MKL_ROOT}/lib/libmkl_sycl.so" IMPORTED_SONAME libsheaf_math.so.1
      INTERFACE_INCLUDE_DIRECTORIES "${MKL_INCLUDE};${MKL_INCLUDE}/oneapi/mkl/service"
      INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:-fsycl>" INTERFACE_LINK_OPTIONS -fsycl)
  endif()
endforeach()
