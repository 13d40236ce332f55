# Sheaf as users get it: installed, and under MPI. A program without the sanitizer cannot load a library that has one.
if(SHEAF_SANITIZE)
  return()
endif()

add_test(NAME install.AMovedTreeBuildsProgramsInEveryWay
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/moved_tree.sh ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})
add_test(NAME install.ExportsOnlyAStableInterface COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh $<TARGET_FILE:sheaf>)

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
