# The conformance suite, which runs on every back end, and the tests of the core.
set(on_every_device ../conformance/commands_test.cpp ../conformance/memory_test.cpp ../conformance/ownership_test.cpp
                    ../support/fixtures.cpp exit_test.cpp random_program.cpp settings_test.cpp)
set(of_kernels ../conformance/collectives_test.cpp ../conformance/reductions_test.cpp)
list(APPEND on_every_device ${of_kernels} ../conformance/graphs_test.cpp ../conformance/native_calls_test.cpp
                            ../conformance/placeholders_test.cpp)
sheaf_add_test(runtime INTERNAL SOURCES ${on_every_device} ../support/test_backend.cpp allocation_hooks.cpp
                                        batcher_test.cpp memory_pool_test.cpp random_test.cpp scheduler_test.cpp)
# What is tested is the runtime, so the tests' own code is compiled as quickly as can be.
target_compile_options(runtime_test PRIVATE -O0)
set_source_files_properties(settings_test.cpp PROPERTIES COMPILE_OPTIONS -O1)
if(SHEAF_COMPILER)
  set_source_files_properties(${of_kernels} PROPERTIES COMPILE_OPTIONS -O2) # So that the CPU's compiler sees them.
  add_sycl_to_target(TARGET runtime_test SOURCES ${on_every_device})
  # It has the runtime's objects, so it must not have the library too.
  get_target_property(libraries runtime_test LINK_LIBRARIES)
  list(REMOVE_ITEM libraries Sheaf::sycl)
  set_target_properties(runtime_test PROPERTIES LINK_LIBRARIES "${libraries}")
endif()

add_test(NAME runtime.with_64_workers COMMAND runtime_test --gtest_filter=*/cpu:-Exit.*)
set_tests_properties(runtime.with_64_workers PROPERTIES ENVIRONMENT SHEAF_CPU_THREADS=64 TIMEOUT 300)
