cmake_minimum_required(VERSION 3.25)
project(Sheaf VERSION 0.2.0 DESCRIPTION "A SYCL 2020 and HIP runtime for CPUs and GPUs" LANGUAGES C CXX)

option(SHEAF_COMPILER "Build sheaf++ and its plug-in (needs clang-22, libclang-22-dev and llvm-22-dev)" ON)
option(SHEAF_PYTHON "Build the Python package (needs nanobind and NumPy)" OFF)
option(SHEAF_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SHEAF_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})
set(SHEAF_SANITIZE "" CACHE STRING "Build the runtime and its tests with these sanitizers, as in -fsanitize=")
set(SHEAF_PLAIN_BUILD "" CACHE PATH "Without SHEAF_COMPILER: a finished build that has it, whose HIP tests to link")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The build tree has the layout of an installed one.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

add_compile_options(-Wall -Wextra $<$<BOOL:${SHEAF_WERROR}>:-Werror>)
if(SHEAF_SANITIZE)
  add_compile_options(-fsanitize=${SHEAF_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SHEAF_SANITIZE})
endif()

include(cmake/AddHipToTarget.cmake)
include(cmake/AddSyclToTarget.cmake)
add_subdirectory(src)
if(SHEAF_COMPILER)
  add_subdirectory(compat)
endif()
include(cmake/Install.cmake)

if(SHEAF_PYTHON)
  add_subdirectory(python)
endif()

if(SHEAF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
