sheaf_add_test(executor INTERNAL SOURCES executor_test.cpp)
