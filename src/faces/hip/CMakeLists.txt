target_sources(
  sheaf_objects
  PRIVATE call.cpp capture.cpp code_object.cpp device.cpp driver.cpp event.cpp executable.cpp execution_context.cpp graph.cpp
          graph_memory.cpp host_calls.cpp language.cpp launch.cpp memory.cpp module.cpp node_work.cpp nodes.cpp properties.cpp
          registry.cpp resources.cpp rtc.cpp rtc_build.cpp stream.cpp transfers.cpp)
