find_package(GTest REQUIRED)
include(GoogleTest)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# sheaf_add_test(NAME [INTERNAL] [KERNELS] SOURCES file...) adds a GoogleTest program, NAME_test.
#   INTERNAL  It sees the runtime's insides. Otherwise it links the library as a user does, and is C++17.
#   KERNELS   Its kernels go through the plug-in, where that is built, so that it also runs on a GPU.
# Sources that end in .hip are compiled as HIP, which needs SHEAF_COMPILER.
function(sheaf_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "INTERNAL;KERNELS" "" "SOURCES")
  set(target ${name}_test)
  set(hip_sources ${arg_SOURCES})
  list(FILTER hip_sources INCLUDE REGEX "\\.hip$")
  list(FILTER arg_SOURCES EXCLUDE REGEX "\\.hip$")
  add_executable(${target} ${arg_SOURCES})
  if(hip_sources)
    add_hip_to_target(TARGET ${target} SOURCES ${hip_sources})
  endif()
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${target} PRIVATE -O1 -UNDEBUG)
  target_link_libraries(${target} PRIVATE GTest::gmock GTest::gtest_main)
  if(arg_INTERNAL)
    target_link_libraries(${target} PRIVATE sheaf_objects)
  else()
    target_link_libraries(${target} PRIVATE Sheaf::sycl)
    set_target_properties(${target} PROPERTIES CXX_STANDARD 17)
  endif()
  if(arg_KERNELS AND SHEAF_COMPILER)
    add_sycl_to_target(TARGET ${target})
  endif()
  gtest_discover_tests(${target} TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120)
endfunction()

add_subdirectory(core)
if(SHEAF_SANITIZE)
  return() # The rest tests headers and tools, which the main build has covered.
endif()

add_subdirectory(cuda)
add_subdirectory(lifetime)
add_subdirectory(programs)
sheaf_add_test(language SOURCES language/builtins_test.cpp language/value_types_test.cpp)
add_subdirectory(kernels)
sheaf_add_test(language_kernels KERNELS SOURCES language/extensions_test.cpp language/kernels_test.cpp)
add_subdirectory(install)
add_subdirectory(compiler_cpu)
add_subdirectory(check)
