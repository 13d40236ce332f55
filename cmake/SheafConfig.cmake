# What find_package(Sheaf) gives: the imported targets, add_hip_to_target and add_sycl_to_target.
include(${CMAKE_CURRENT_LIST_DIR}/SheafTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddHipToTarget.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddSyclToTarget.cmake)
