# Stands in for ROCm's package hip. Its hip::device needs CMAKE_CXX_COMPILER to be sheaf++, under any of its names.
get_filename_component(HIP_PACKAGE_PREFIX_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(HIP_PLATFORM amd)
set(HIP_COMPILER clang)
set(HIP_RUNTIME rocclr)
set(HIP_CXX_COMPILER "${CMAKE_CXX_COMPILER}")
set(HIP_CLANG_ROOT "${HIP_PACKAGE_PREFIX_DIR}/llvm")
foreach(_sheaf_prefix hip HIP)
  set(${_sheaf_prefix}_INCLUDE_DIR "${HIP_PACKAGE_PREFIX_DIR}/include")
  set(${_sheaf_prefix}_INCLUDE_DIRS "${HIP_PACKAGE_PREFIX_DIR}/include")
  set(${_sheaf_prefix}_LIB_INSTALL_DIR "${HIP_PACKAGE_PREFIX_DIR}/lib")
  set(${_sheaf_prefix}_BIN_INSTALL_DIR "${HIP_PACKAGE_PREFIX_DIR}/bin")
  set(${_sheaf_prefix}_HIPCC_EXECUTABLE "${HIP_PACKAGE_PREFIX_DIR}/bin/hipcc")
  set(${_sheaf_prefix}_HIPCONFIG_EXECUTABLE "${HIP_PACKAGE_PREFIX_DIR}/bin/hipconfig")
  set(${_sheaf_prefix}_LIBRARY hip::host hip::device)
  set(${_sheaf_prefix}_LIBRARIES hip::host hip::device)
endforeach()
set(GPU_TARGETS gfx1030 CACHE STRING "The GPUs to compile for")

if(TARGET hip::host)
  return()
endif()
add_library(hip::amdhip64 SHARED IMPORTED)
set_target_properties(hip::amdhip64 PROPERTIES
  IMPORTED_LOCATION "${HIP_PACKAGE_PREFIX_DIR}/lib/libamdhip64.so" IMPORTED_SONAME libsheaf.so.1
  INTERFACE_INCLUDE_DIRECTORIES "${HIP_INCLUDE_DIR}")
add_library(hip::host INTERFACE IMPORTED)
set_target_properties(hip::host PROPERTIES
  INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1 INTERFACE_LINK_LIBRARIES hip::amdhip64)
add_library(hip::device INTERFACE IMPORTED)
set_target_properties(hip::device PROPERTIES
  INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-x hip>" INTERFACE_LINK_LIBRARIES hip::host)
