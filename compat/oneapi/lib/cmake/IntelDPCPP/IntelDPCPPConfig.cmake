# Stands in for IntelSYCL's forerunner, which makes all of a project's C++ files SYCL.
include(${CMAKE_CURRENT_LIST_DIR}/../IntelSYCL/IntelSYCLConfig.cmake)
string(APPEND CMAKE_CXX_FLAGS " ${SYCL_FLAGS}")
