if(NOT SHEAF_COMPILER)
  return()
endif()

string(JOIN , targets cpu cuda ${amd_if_present})

sheaf_add_test(hip_language SOURCES language_test.hip)
# OpenCL devices lack some of what it tests.
target_compile_options(hip_language_test PRIVATE --sheaf-targets=${targets})
# Its kernels use all kinds of symbols, which machine code that is made in shards has to find.
target_compile_options(hip_language_test PRIVATE -g0 -Xclang=-mllvm -Xclang=-sheaf-shard-size=1)

sheaf_add_test(hip_unoptimised SOURCES contract_test.hip)
target_compile_options(hip_unoptimised_test PRIVATE --sheaf-targets=${targets} -O0 -g)
add_test(NAME hip_language.WithoutVectorCode COMMAND hip_language_test)
set_tests_properties(hip_language.WithoutVectorCode PROPERTIES ENVIRONMENT "SHEAF_DEVICE=cpu;SHEAF_CPU_LEVEL=baseline")

foreach(case FilesAndLibrariesShareDeviceCode DependenciesAndCachesSeeTheDevicesPass FusesUnlessToldNotTo
             SanitizersSeeIntoKernels MistakesAreNamed LargeArraysTakeNoThreadsMemory WhatCannotRunStops
             HeadersTakeOldStandardsAndShortMacros StandInsBuildProjectsForRocm HostAndKernelsSeeOneProcessor
             WarpsKeepInStepAcrossFilesAndUnderSanitizers)
  add_test(NAME hip_driver.${case} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/driver.sh $<TARGET_FILE:Sheaf::driver> ${case})
  set_tests_properties(hip_driver.${case} PROPERTIES ENVIRONMENT SHEAF_DEVICE=cpu TIMEOUT 120)
endforeach()
