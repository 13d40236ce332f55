# A project that uses Sheaf: an installed one, or the repository at SHEAF_URL.
cmake_minimum_required(VERSION 3.25)
project(Consumer CXX)

if(SHEAF_URL)
  enable_language(C)
  include(FetchContent)
  FetchContent_Declare(Sheaf GIT_REPOSITORY ${SHEAF_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Sheaf)
else()
  find_package(Sheaf 0.1 REQUIRED)
endif()

add_executable(squares squares.cpp)
add_sycl_to_target(TARGET squares)
