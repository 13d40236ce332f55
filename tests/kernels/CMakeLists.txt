sheaf_add_test(executor INTERNAL SOURCES executor_test.cpp)
sheaf_add_test(kernels KERNELS SOURCES collectives_test.cpp forms_test.cpp reduction_test.cpp)
