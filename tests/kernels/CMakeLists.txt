sheaf_add_test(executor INTERNAL SOURCES executor_test.cpp)
sheaf_add_test(kernels KERNELS SOURCES collectives_test.cpp forms_test.cpp hierarchical_test.cpp reduction_test.cpp)

if(SHEAF_COMPILER)
  sheaf_add_test(matrix KERNELS SOURCES matrix_test.cpp)
  sheaf_add_test(sub_group_sizes KERNELS SOURCES sub_group_sizes_test.cpp)

  add_executable(math_accuracy_test math_accuracy_test.cpp)
  add_sycl_to_target(TARGET math_accuracy_test TARGETS cpu)
  target_include_directories(math_accuracy_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(math_accuracy_test PRIVATE -O2)
  target_link_libraries(math_accuracy_test PRIVATE GTest::gtest_main)
  foreach(level baseline avx2 avx512)
    add_test(NAME math_accuracy.${level} COMMAND math_accuracy_test)
    set_tests_properties(math_accuracy.${level} PROPERTIES ENVIRONMENT "SHEAF_DEVICE=cpu;SHEAF_CPU_LEVEL=${level}"
                                                           SKIP_REGULAR_EXPRESSION SKIPPED)
  endforeach()
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    add_test(NAME math_accuracy.HasVectorVersions COMMAND ${CMAKE_NM} $<TARGET_FILE:math_accuracy_test>)
    set_tests_properties(math_accuracy.HasVectorVersions PROPERTIES
      PASS_REGULAR_EXPRESSION "_ZGVdN4v_sin.*_ZGVdN8v_sinf.*_ZGVeN16v_sinf.*_ZGVeN8v_sin")
  endif()
endif()
