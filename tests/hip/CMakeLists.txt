if(SHEAF_COMPILER)
  sheaf_add_test(hip_api KERNELS SOURCES command_graph_test.cpp graph_test.hip runtime_test.hip)
endif()
