# Sheaf as users get it: installed, and under MPI. A program without the sanitizer cannot load a library that has one.
if(SHEAF_SANITIZE)
  return()
endif()

add_test(NAME install.AMovedTreeBuildsProgramsInEveryWay
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/moved_tree.sh ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})
add_test(NAME install.ExportsOnlyAStableInterface COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh $<TARGET_FILE:sheaf>)

# Nothing is inlined, so inline functions that two variants share by mistake are merged, and fail.
add_executable(mixed_flags flags/main.cpp)
function(sheaf_add_variant name)
  add_library(${name}_variant OBJECT flags/lists_and_text.cpp)
  target_compile_definitions(${name}_variant PRIVATE VARIANT=${name} ${ARGN})
  target_compile_options(${name}_variant PRIVATE -O0)
  target_link_libraries(${name}_variant PUBLIC Sheaf::sycl)
  target_link_libraries(mixed_flags PRIVATE ${name}_variant)
endfunction()
sheaf_add_variant(plain)
sheaf_add_variant(debug_containers _GLIBCXX_DEBUG)
sheaf_add_variant(old_strings _GLIBCXX_USE_CXX11_ABI=0)
add_test(NAME install.OneProgramMixesTheStandardLibrarysFlags COMMAND mixed_flags)
set_tests_properties(install.OneProgramMixesTheStandardLibrarysFlags PROPERTIES ENVIRONMENT SHEAF_DEVICE=cpu)

set(halo_test mpi.RanksExchangeHalosOnTheCoresTheyAreBoundTo)
find_package(PkgConfig REQUIRED)
pkg_check_modules(OPEN_MPI QUIET IMPORTED_TARGET ompi-c)
find_program(SHEAF_MPIRUN NAMES mpirun.openmpi mpirun)
if(NOT OPEN_MPI_FOUND OR NOT SHEAF_MPIRUN)
  add_test(NAME ${halo_test} COMMAND ${CMAKE_COMMAND} -E echo "skipped: Open MPI is not installed")
  set_tests_properties(${halo_test} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  return()
endif()

add_executable(mpi_halo ${PROJECT_SOURCE_DIR}/examples/mpi_halo.cpp)
target_link_libraries(mpi_halo PRIVATE PkgConfig::OPEN_MPI)
add_sycl_to_target(TARGET mpi_halo)
# The ranks talk through shared memory and the loopback interface only.
add_test(NAME ${halo_test}
         COMMAND ${SHEAF_MPIRUN} -n 2 --allow-run-as-root --oversubscribe --bind-to hwthread:overload-allowed
                 --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo $<TARGET_FILE:mpi_halo>)
set_tests_properties(${halo_test} PROPERTIES ENVIRONMENT SHEAF_DEVICE=cpu TIMEOUT 120
  PASS_REGULAR_EXPRESSION "right: " FAIL_REGULAR_EXPRESSION "compute units: ([2-9]|1[0-9])")
