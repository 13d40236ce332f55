# An extension that runs its own SYCL kernel on Sheaf's arrays, bound once with nanobind and once with pybind11.
#
#   pip install nanobind pybind11
#   cmake -B build -DCMAKE_CXX_COMPILER=clang++-22 && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(SheafExtension LANGUAGES CXX)

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

function(ask_python result)
  execute_process(COMMAND ${Python_EXECUTABLE} ${ARGN} OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  set(${result} ${answer} PARENT_SCOPE)
endfunction()

# Linking to the package's own runtime is what makes the two share it.
if(NOT TARGET Sheaf::sycl)
  ask_python(Sheaf_DIR -c "print(__import__('sheaf').get_cmake_dir())")
  find_package(Sheaf REQUIRED)
endif()
ask_python(nanobind_ROOT -m nanobind --cmake_dir)
ask_python(pybind11_ROOT -m pybind11 --cmakedir)
find_package(nanobind CONFIG REQUIRED)
find_package(pybind11 CONFIG REQUIRED)

add_library(axpy OBJECT axpy.cpp)
target_link_libraries(axpy PRIVATE Python::Module)
set_target_properties(axpy PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_sycl_to_target(TARGET axpy)

nanobind_add_module(with_nanobind NOMINSIZE NB_SUPPRESS_WARNINGS with_nanobind.cpp)
pybind11_add_module(with_pybind11 NO_EXTRAS with_pybind11.cpp)
target_link_libraries(with_nanobind PRIVATE axpy Sheaf::sycl)
target_link_libraries(with_pybind11 PRIVATE axpy Sheaf::sycl)
