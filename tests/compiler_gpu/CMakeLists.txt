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
add_sycl_to_target(TARGET device_functions TARGETS cpu cuda opencl ${amd_if_present})
set_target_properties(device_functions PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
sheaf_add_test(device_code KERNELS SOURCES device_code_test.cpp)
target_link_libraries(device_code_test PRIVATE device_functions)

sheaf_add_test(warps SOURCES warps_test.hip)
target_compile_options(warps_test PRIVATE --sheaf-targets=cuda -Wno-pass-failed -g)

sheaf_add_test(idioms SOURCES idioms_test.hip)
target_compile_options(idioms_test PRIVATE --sheaf-targets=cuda --offload-arch=sm_90 -fapprox-func)

# This and warps_test go through the verifier with debug information.
target_compile_options(device_code_test PRIVATE -g)

# A test for each pass, which passes/FILE.ll has checks for. `opt` knows it as sheaf-PREFIXPASS.
function(check_gpu_passes file prefix)
  foreach(pass ${ARGN})
    add_test(NAME gpu_passes.${prefix}${pass}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/passes/run $<TARGET_FILE:sheaf_passes>
              ${CMAKE_CURRENT_SOURCE_DIR}/passes/${file}.ll "${prefix}" ${pass})
  endforeach()
endfunction()

check_gpu_passes(frontend "" hip-merge call-locals exchanged-values requirements mark-asserts gpu-images hip-remove-gpu-code)
check_gpu_passes(lowering ptx- extract math-intrinsics flatten value-parameters device-variables)
check_gpu_passes(ptx ptx- scopes parameters-in-place fold-math approximate-math bind-math constant-loads printf slots
                 kernels optimize single-use-scratch large-locals legality aligned-rows widen-copies pair-narrow atomics
                 restricted-loads narrow-indices)
check_gpu_passes(warps ptx- loop-exits converge finish-lockstep emit)
check_gpu_passes(spirv spirv- fold-math bind-math printf inline-frame-users scopes simplify pointer-tables
                 plain-operations odd-integers dead-code legality plain-memory)
check_gpu_passes(spirv_kernel spirv- work-item-queries kernel-frame compare-addresses infer-spaces ordered-access
                 switches linked-pointers conventions)
check_gpu_passes(spirv_emit spirv- emit)
check_gpu_passes(amdgcn amdgcn- lockstep inline-waits pin-votes address-spaces scalar-bases untaken-edges progress)
check_gpu_passes(amdgcn_masks amdgcn- masks)
