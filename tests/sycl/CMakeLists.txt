sheaf_add_test(sycl KERNELS SOURCES extensions_test.cpp images_test.cpp)
set_target_properties(sycl_test PROPERTIES UNITY_BUILD ON)

if(NOT SHEAF_COMPILER)
  return()
endif()

sheaf_add_test(properties KERNELS SOURCES properties_test.cpp)

sheaf_add_test(device_pass KERNELS SOURCES device_pass_test.cpp in_step_test.cpp single_pass.cpp)
# Every target has to take every kernel.
target_compile_options(device_pass_test PRIVATE -Werror=pass-failed -g)
add_test(NAME device_pass.WithoutVectorCode COMMAND device_pass_test)
set_tests_properties(device_pass.WithoutVectorCode PROPERTIES ENVIRONMENT "SHEAF_DEVICE=cpu;SHEAF_CPU_LEVEL=baseline")

sheaf_add_test(device_pass_unoptimised KERNELS SOURCES in_step_test.cpp)
target_compile_options(device_pass_unoptimised_test PRIVATE -O0)

foreach(case TheCachedHeaderChangesNothing BuildToolsSeeTheDevicePass APrecompiledHeaderAsksForIt DebuggersAndSanitizersSeeIntoIt MistakesAreNamed
             NoKernelIsLeftEmptyInSilence OtherFilesAreParsedOnce OtherCompilersWarn StandInsBuildAProjectForOneapi)
  add_test(NAME sycl_driver.${case} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/driver.sh ${PROJECT_BINARY_DIR} ${case})
  set_tests_properties(sycl_driver.${case} PROPERTIES ENVIRONMENT SHEAF_DEVICE=cpu TIMEOUT 120)
endforeach()
