# The Python package. It is complete in <build>/python, where it has the layout of an installed wheel.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module GLOBAL)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT nanobind_ROOT)
  message(FATAL_ERROR "SHEAF_PYTHON needs nanobind: ${Python_EXECUTABLE} -m pip install -r requirements-dev.txt")
endif()
find_package(nanobind CONFIG REQUIRED)

add_library(sheaf_array_kernels OBJECT src/kernels/arithmetic.cpp src/kernels/casts.cpp src/kernels/folds.cpp
                                       src/kernels/functions.cpp)
# A fused multiply-add would round differently from NumPy.
target_compile_options(sheaf_array_kernels PRIVATE -O2 -fno-math-errno -ffp-contract=off)
add_sycl_to_target(TARGET sheaf_array_kernels TARGETS cpu cuda)

set(engine src/engine/array.cpp src/engine/elementwise.cpp src/engine/folds.cpp src/engine/layout.cpp
           src/engine/queue.cpp)
set(module src/module/arrays.cpp src/module/conversions.cpp src/module/exchange.cpp src/module/extension_table.cpp
           src/module/queues.cpp src/module/subscripts.cpp)
nanobind_add_module(sheaf_python NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN sheaf ${engine} ${module})
target_compile_options(nanobind-static PRIVATE -O2 -w)
target_compile_options(sheaf_python PRIVATE -O2)
target_link_libraries(sheaf_python PRIVATE sheaf_array_kernels Sheaf::sycl ${CMAKE_DL_LIBS})
set_source_files_properties(${engine} PROPERTIES UNITY_GROUP engine)
set_source_files_properties(${module} PROPERTIES UNITY_GROUP module)

set(package ${PROJECT_BINARY_DIR}/python/sheaf)
set_target_properties(sheaf_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} UNITY_BUILD ON
                                              UNITY_BUILD_MODE GROUP INSTALL_RPATH $ORIGIN/lib)
set_target_properties(sheaf_python sheaf_array_kernels PROPERTIES CXX_VISIBILITY_PRESET hidden
                                                                  VISIBILITY_INLINES_HIDDEN ON)
foreach(target sheaf_python sheaf_array_kernels)
  target_include_directories(${target} PRIVATE src)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS sheaf/*.py sheaf/*.pyi sheaf/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(path ${sources} ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/include ${PROJECT_BINARY_DIR}/lib)
  get_filename_component(name ${path} NAME)
  file(CREATE_LINK ${path} ${package}/${name} SYMBOLIC)
endforeach()

# In a wheel the package is the installation's prefix, so it holds the runtime, the headers and the tools.
if(SKBUILD)
  install(TARGETS sheaf_python LIBRARY DESTINATION .)
endif()
