# What find_package(Sheaf) gives: the imported targets, and add_sycl_to_target.
include(${CMAKE_CURRENT_LIST_DIR}/SheafTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddSyclToTarget.cmake)
