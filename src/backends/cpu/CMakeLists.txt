target_sources(sheaf_objects PRIVATE caches.cpp device.cpp lane.cpp memory.cpp partitions.cpp pool.cpp team.cpp witness.cpp work.cpp)
target_sources(sheaf_objects PRIVATE gang.cpp virtual_memory.cpp)

# Fibers. Boost.Context's switch is linked in and hidden, so that users need no Boost and may have their own.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.65 REQUIRED CONFIG COMPONENTS context GLOBAL)
target_link_libraries(sheaf_objects PUBLIC Boost::context)
target_link_options(sheaf PRIVATE LINKER:--exclude-libs,$<TARGET_FILE_NAME:Boost::context>)
target_sources(sheaf_objects PRIVATE executor.cpp fiber.cpp group_runner.cpp kernel_assert.cpp mapping.cpp sub_group.cpp)
target_sources(sheaf_objects PRIVATE group_variables.cpp group_waits.cpp polls.cpp span_support.cpp)
