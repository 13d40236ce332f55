# Stands in for the package that CMake's language HIP loads. With it, any compiler can link HIP's objects.
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
if(TARGET hip-lang::device)
  return()
endif()
get_filename_component(_sheaf_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
add_library(hip-lang::device SHARED IMPORTED GLOBAL)
set_target_properties(hip-lang::device PROPERTIES
  IMPORTED_LOCATION "${_sheaf_root}/lib/libamdhip64.so" IMPORTED_SONAME libsheaf.so.1
  INTERFACE_INCLUDE_DIRECTORIES "${_sheaf_root}/include" INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1)
